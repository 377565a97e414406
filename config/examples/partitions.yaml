# One benchmark on two kinds of GPU, compared. Change the partitions and modules to your site's.
#   ./run snakemake --workflow-profile profiles/slurm --configfile config/examples/partitions.yaml

sweeps:
  matmul:
    setup: module load cuda pytorch
    # The interpreter that the modules put on the PATH. It need not have benchsweep.
    python: python3
    function: config.examples.programs.matmul:product
    params:
      gpu: [a100, h100]
      precision: [float16, float32]
      size: {from: 1024, to: 16384, times: 2}
    resources:
      slurm_partition: "{gpu}"
      gpu: 1
    machine: "{gpu}"
    compare: {among: [machine]}
