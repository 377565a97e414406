"""The append-only record of every launch."""
