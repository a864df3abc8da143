"""Reads a plan's English, and yields what it claims of the code."""
