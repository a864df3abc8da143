"""The subcommands of `driftgate`, one to a module."""
