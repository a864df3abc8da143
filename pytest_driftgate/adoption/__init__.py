"""What `driftgate init` learns of a repository, and the files that it writes for it."""
