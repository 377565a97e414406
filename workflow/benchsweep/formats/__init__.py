"""Readers: each turns the bytes of one log into entries, and knows nothing of ranking."""
