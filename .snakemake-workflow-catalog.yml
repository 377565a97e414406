# How the Snakemake workflow catalog shows this workflow's usage.
usage:
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
