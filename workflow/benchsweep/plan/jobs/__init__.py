"""Packs what is left into jobs, and says what each asks of a cluster."""
