"""Tells the code that a change wrote from the code that it only kept, moved or respelled."""
