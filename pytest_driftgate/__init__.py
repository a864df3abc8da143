"""Gates for pytest: spec drift, the rules of a bug fix, and a mutation floor."""
