"""Where a job runs: its host, cores, memory and environment."""
