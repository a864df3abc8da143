"""Run the project's code, as it is or as it was, without touching the work tree."""
