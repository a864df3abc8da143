"""Runs the tests against mutants."""
