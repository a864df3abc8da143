"""The program that runs inside a sandbox: pytest, collected once, then running tests on request.

This package is copied into each sandbox under another name, so it imports nothing of driftgate's
and cannot be affected by a mutant, even where driftgate itself is the project.
"""
