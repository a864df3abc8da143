"""The folders that a gate writes to on its own account."""
