# Run with `snakemake --profile profiles/slurm`. Fill in the partition and the account; the rest can stay.
executor: slurm
default-resources:
  slurm_partition: YOUR_PARTITION
  slurm_account: YOUR_ACCOUNT

jobs: 64
local-cores: 2
# A job that runs out of memory or time asks for twice as much at each retry.
retries: 3
rerun-incomplete: true
latency-wait: 60
# squeue works on every cluster, and sacct only on those that keep accounts.
slurm-status-command: squeue
