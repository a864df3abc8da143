"""The code that runs inside a sandbox, or starts a process in one.

This package is copied beside the sandboxes under another name, so it imports nothing of driftgate's
and cannot be affected by a mutant, even where driftgate itself is the project.
"""
