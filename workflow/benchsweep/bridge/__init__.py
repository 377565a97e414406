"""What the Snakefile calls. The only package that knows Snakemake's objects."""
