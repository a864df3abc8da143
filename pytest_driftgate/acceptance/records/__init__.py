"""The files of a phase."""
