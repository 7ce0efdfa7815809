# snakemake --profile slurm
executor: slurm
jobs: 32 # in the queue at once; --cores does not limit this
retries: 3 # after a failure; being preempted, or running out of time with an epoch gained, costs none
latency-wait: 30
slurm-status-command: squeue # works with or without accounting

# Your site's names go in the three lines marked SITE. Without them, Slurm's defaults apply.
default-resources:
  # slurm_account: my-project # SITE
  # slurm_partition: cpu # SITE: for the jobs without a GPU
  runtime: 120 * attempt # minutes, and never more than the partition allows

set-resources:
  # Every job that runs a network goes where `train` goes.
  train:
    # slurm_partition: gpu # SITE: for the jobs with a GPU
    gres: "'gpu:1'" # unlike `gpu: 1`, this is not summed over the runs that share an allocation
  evaluate:
    runtime: 10 * attempt

# Runs in one allocation, which share its GPU. One small network leaves a GPU nearly idle, so try 4 or 8.
group-components:
  run: 1
