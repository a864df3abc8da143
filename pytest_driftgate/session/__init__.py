"""The pytest side of the gates: what happens at each moment of a session."""
