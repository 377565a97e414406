# For CI: exit with an error if the new build is shown to be over 5% slower than the old one.
# results/report.md is written either way, for the pull request. This one passes; to see it fail,
# make `new` the baseline. It needs a C compiler.
#   ./run snakemake --configfile config/examples/regression.yaml

sweeps:
  gate:
    # For two revisions of one repository, see git/gate-c.yaml.
    build: cc -O2 -o {exe} config/examples/programs/{version}/count_primes.c
    command: "{exe} 1000000"
    # Both are measured in one job and take turns, so the CI machine's speed cancels out.
    params:
      version: [old, new]
    # Launches are added until the result is certain. A slowdown still in doubt at `max` only warns.
    launches: {min: 5, max: 80}
    # If CI keeps results/ between runs, the old build is measured again beside each new one.
    recheck: true
    compare: {among: [version], baseline: {version: old}, fail_if_slower: 5%}
