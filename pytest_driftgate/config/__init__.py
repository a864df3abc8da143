"""The options and settings, and how their sources are layered."""
