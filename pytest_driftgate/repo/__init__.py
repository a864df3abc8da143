"""The project as git and the Python parser see it."""
