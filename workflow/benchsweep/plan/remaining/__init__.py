"""What is left to measure, why, and for how long."""
