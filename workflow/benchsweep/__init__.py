"""Benchmark sweeps from one config."""
