"""A sweep's points, their identities and dependencies, and what is left to measure."""
