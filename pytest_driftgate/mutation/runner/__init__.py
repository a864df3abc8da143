"""Judge mutants: collect once, learn which tests reach which statement, then fork for each mutant."""
