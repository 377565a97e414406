"""The `benchsweep` command: a module for each subcommand."""
