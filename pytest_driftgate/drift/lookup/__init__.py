"""What the repository and its history say about a claim."""
