"""Measures the scope on both sides, and pairs what became of each mutant."""
