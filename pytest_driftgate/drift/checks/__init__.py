"""One check for each kind of claim."""
