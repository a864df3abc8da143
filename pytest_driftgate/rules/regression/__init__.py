"""Rule 15: the regression test shows the bug."""
