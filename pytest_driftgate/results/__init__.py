"""What the gates return. Field names are the keys of the JSON report."""
