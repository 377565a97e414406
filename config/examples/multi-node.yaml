# How a program scales from 1 to 8 nodes. Each node count gets a job of its own.
#   ./run snakemake --workflow-profile profiles/slurm --configfile config/examples/multi-node.yaml

sweeps:
  scaling:
    # The build and the launches get the environment that these lines leave.
    setup: if type module >/dev/null 2>&1; then module load gcc; fi
    build: cc -O2 -o {exe} config/examples/programs/primes.c
    command: srun --nodes={nodes} --ntasks={nodes} {exe} {limit}
    params:
      nodes: {from: 1, to: 8, times: 2}
      limit: 3000000
    resources:
      nodes: "{nodes}"
    launches: 5
    timeout: 2min
    compare: {among: [nodes], baseline: {nodes: 1}}
    figures:
      speedup: {kind: lines, x: nodes, y: speedup, title: Strong scaling}
