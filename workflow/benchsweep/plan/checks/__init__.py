"""Refusals and warnings that need only the config."""
