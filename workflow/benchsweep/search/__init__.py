"""Spaces too large to measure, and the model that chooses what to try in them."""
