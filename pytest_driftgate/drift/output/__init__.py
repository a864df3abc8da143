"""The adjusted plan and the verification log."""
