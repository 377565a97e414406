"""Turns a config into jobs, finds the stale ones, and runs them."""
