"""What a run should cost: machine profiles, rooflines, SystemDS plans, and fits to the store."""
