"""Starts the launches, and stores what they did."""
