"""The QA report: recording it, and whether it can be believed."""
