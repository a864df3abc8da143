"""The rules that a plan and its state must keep, as small checks in one table."""
