"""Selectors from a problem to a candidate, and their exports."""
