"""From observations to estimates, tests and verdicts."""
