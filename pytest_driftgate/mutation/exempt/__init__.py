"""Tells the mutants that no test should be asked to kill, and says why."""
