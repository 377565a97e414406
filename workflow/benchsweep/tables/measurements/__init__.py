"""What a series measured: its samples, statistics and status."""
