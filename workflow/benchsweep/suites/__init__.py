"""Bundled benchmarks. They use only what any user's benchmark can use."""
