"""Where the jobs run: on this machine's GPUs or on Slurm's, and in this Python or in conda's."""

from snakemake.settings.types import DeploymentMethod

from graphshift.cluster import conda as conda_environments
from graphshift.cluster import executor as slurm_executor
from graphshift.cluster.gpus import seat_count
from graphshift.cluster.queue import live_jobs, require_none_shared
from graphshift.cluster.resources import is_gpu_requested

USES_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
GPU_SEATS = 0
DEFAULT_JOBS_PER_SECOND = 100  # Snakemake's, which no flag switches off

if workflow.is_main_process:
    slurm_executor.install()
    EARLIER_JOBS = live_jobs()  # before Snakemake looks at the files, which such a job may yet write
    try:
        if GPU_SEATS := seat_count():
            workflow.register_resource("gpu_seats", GPU_SEATS)
        if USES_CONDA:
            conda_environments.lay_out(has_gpu=GPU_SEATS > 0 or is_gpu_requested(workflow))
    except UserError as error:
        refuse(error)

# For the rules that run a network.
CONDA_ENVIRONMENT = conda_environments.environment_file() if USES_CONDA else None
GRAPHSHIFT_WITH_TORCH = conda_environments.COMMAND if USES_CONDA else GRAPHSHIFT


def seats_for(needs_gpu):
    return int(needs_gpu and workflow.local_exec)


def require_cluster_ready():
    require_none_shared(EARLIER_JOBS, {str(file) for job in workflow.dag.needrun_jobs() for file in job.output})
    if isinstance(executor := workflow.scheduler._executor, slurm_executor.SlurmExecutor):
        executor.require_acceptance()


def drop_default_rate_limit():
    """Under a rate limit, each job that ends leaves a timer behind that wakes Snakemake's scheduler every second, for good.

    So the scheduler's load grows with each job. No study nears the default limit, and a user's stricter one stays.
    """
    limiter = workflow.scheduler.job_rate_limiter
    if limiter and limiter.max_jobs / limiter.timespan >= DEFAULT_JOBS_PER_SECOND:
        workflow.scheduler.job_rate_limiter = None
