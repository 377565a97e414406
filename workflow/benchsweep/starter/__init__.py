"""The project that `benchsweep init` writes."""
