"""Makes the mutants of a function."""
