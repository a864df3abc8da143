"""One self-contained page, with no script."""
