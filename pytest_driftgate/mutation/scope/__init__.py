"""Which functions a change puts in question."""
