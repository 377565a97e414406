executor: slurm
# How many jobs may be queued or running at once.
jobs: 50
# For a host workflow's jobs: sacct never answers on a cluster without an accounting database.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 5
latency-wait: 60

# Your site's settings, unless a sweep's `resources` give them:
# default-resources:
#   slurm_account: my-project
#   slurm_partition: compute

# As in the default profile, which this one replaces.
scheduler: greedy
keep-going: true
rerun-triggers: [mtime]
rerun-incomplete: true
nolock: true
