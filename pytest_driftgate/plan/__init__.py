"""Markdown to a typed plan, parsed once for every gate."""
