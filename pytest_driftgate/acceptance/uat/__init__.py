"""The checkpoints that a person answers."""
