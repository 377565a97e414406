"""What the rules call. The only code that touches Snakemake's objects."""
