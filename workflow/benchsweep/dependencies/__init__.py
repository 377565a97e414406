"""What launches depend on, and whether it is still as they found it."""
