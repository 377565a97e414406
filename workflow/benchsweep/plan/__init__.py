"""Turns a config into jobs, and works out which of them are stale."""
