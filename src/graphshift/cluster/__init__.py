"""Where the jobs run and what they ask for: Slurm, a workstation's GPUs, conda. No torch."""
