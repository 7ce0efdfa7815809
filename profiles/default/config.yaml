# Snakemake loads this by itself, on top of any --profile.
cores: all
# A run's path holds a hash of its settings and code, so a file that exists is up to date. Snakemake's other
# triggers live in .snakemake/, which a clone does not have.
rerun-triggers: [mtime]
# A job's record is its last file and appears by rename, so it is whole even if Snakemake died before seeing it.
# With `rerun-incomplete`, Snakemake would redo that job, skip every job after it, and report success.
ignore-incomplete: true
keep-going: true
show-failed-logs: true
scheduler: greedy  # the jobs are all alike, so a solver has nothing to gain
quiet: [rules, host]
