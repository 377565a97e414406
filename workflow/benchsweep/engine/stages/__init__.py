"""A module for each stage. Its `run(spec, workspace)` does the work and returns a `Product`."""
