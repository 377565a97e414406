"""Candidates against their baseline, and the gate."""
