"""Submits and follows jobs on SLURM, where Snakemake's plugin would get them wrong."""
