"""Observes what set-up, builds and launches read and write."""
