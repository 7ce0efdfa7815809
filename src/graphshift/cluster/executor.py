"""Snakemake's Slurm executor, changed where a long study needs it. Its plugin has no setting for any of this."""

import os
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import snakemake_executor_plugin_slurm as plugin
from snakemake.iocontainers import ResourceList
from snakemake_executor_plugin_slurm.job_status_query import query_job_status
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

from graphshift.cluster.queue import note_submission
from graphshift.cluster.resources import PLACEMENT
from graphshift.cluster.slurm import asks_for_gpu, require_accepted, within_limits

RESUMABLE = ("checkpoint*.safetensors", "scratch/*.safetensors")  # what a job leaves beside its outputs to go on from

_states: dict[str, str] = {}  # by job number, as Slurm last gave them


def install() -> None:
    """Put the class below behind `executor: slurm`, so that every copy of the profile gets it."""
    ExecutorPluginRegistry().get_plugin("slurm").executor = SlurmExecutor
    plugin.query_job_status = _query_states


async def _query_states(command: str, logger: Any) -> tuple[dict[str, str] | None, float | None]:
    """The plugin waits for ever on `PREEMPTED` and `CANCELLED by 1234`, so it is told that those jobs failed."""
    states, seconds = await query_job_status(command, logger)
    if states is None:
        return None, None
    _states.update(states)
    return {
        job: "FAILED" if state.startswith(("PREEMPTED", "CANCELLED")) else state for job, state in states.items()
    }, seconds


class SlurmExecutor(plugin.Executor):
    def __init__(self, workflow: Any, logger: Any) -> None:
        self.configuration = {name: value for name, value in os.environ.items() if name.startswith("SLURM_CONF")}
        self.saved_before: dict[Any, set[tuple[Path, float]]] = {}
        # Outputs appear by rename. Snakemake would delete those of finished runs when another of their group fails.
        workflow.execution_settings.keep_incomplete = True
        super().__init__(workflow, logger)

    def __post_init__(self, test_mode: bool = False) -> None:
        os.environ.update(self.configuration)  # dropped if Snakemake itself runs in a job
        super().__post_init__(test_mode)

    def require_acceptance(self) -> None:
        """Try one job of each kind with Slurm, before any is submitted."""
        jobs = {self.dag.get_job_group(job) or job for job in self.dag.needrun_jobs() if not job.is_local}
        kinds = {tuple(job.resources.get(name) for name in (*PLACEMENT, "_cores")): job for job in jobs}
        for job in kinds.values():
            require_accepted(dict(job.resources.items()), self.workflow.executor_settings)

    def additional_general_args(self) -> str:
        """Run a job in its allocation directly. The plugin's detour through `srun` drops SLURM_CONF."""
        return super().additional_general_args() if self.array_jobs else "--keep-going"

    def get_account_arg(self, job: Any) -> Iterator[str]:
        """Without an account, Slurm's default applies. The plugin's guess at one only prints errors."""
        return super().get_account_arg(job) if job.resources.get("slurm_account") else iter([""])

    def get_job_exec_prefix(self, job: Any) -> str:
        return "export GRAPHSHIFT_REQUIRE_GPU=1" if asks_for_gpu(job.resources) else ""

    def run_jobs(self, jobs: list[Any]) -> None:
        for job in jobs:
            job.attempt = job.attempt  # works the resources out again, now that the data is built
            job._resources = ResourceList(fromdict=within_limits(job.resources))
            self.saved_before[job] = _saved_work(job)
            note_submission(self.run_uuid, (str(file) for member in _members(job) for file in member.output))
        super().run_jobs(jobs)

    def report_job_error(self, job_info: Any, msg: str | None = None, **kwargs: Any) -> None:
        job, number = job_info.job, job_info.external_jobid
        state = _states.get(number)
        if state == "PREEMPTED":  # some sites queue it again, and then two jobs would share one checkpoint
            subprocess.run(["scancel", number], capture_output=True, check=False)
        has_advanced = _saved_work(job) != self.saved_before[job]
        if job.restart_times and (state == "PREEMPTED" or (state in ("TIMEOUT", "NODE_FAIL") and has_advanced)):
            self.logger.info(f"Slurm job {number} ended as {state}. Its work goes on in a new job.")
            job.attempt -= 1  # so this costs no retry, and a long run takes as many jobs as it needs
        else:
            # The plugin would drop the message for a group, and blame every member.
            for member in _culprits(job):
                member.log_error(f"Slurm job {number} ended as {state}." if state else msg, **kwargs)
        self.workflow.scheduler.error_callback(job)


def _members(job: Any) -> list[Any]:
    return list(job) if job.is_group() else [job]


def _culprits(job: Any) -> list[Any]:
    """The members that could have finished and did not. If none of them has written to its log, one stands for all."""
    unfinished = [member for member in _members(job) if _exist(member.input) and not _exist(member.output)]
    logged = [each for each in unfinished if _exist(each.log) and any(Path(log).stat().st_size for log in each.log)]
    return logged or (unfinished or _members(job))[:1]


def _exist(files: Iterable[str]) -> bool:
    return all(Path(file).exists() for file in files)


def _saved_work(job: Any) -> set[tuple[Path, float]]:
    folders = {Path(file).parent for member in _members(job) for file in member.output}
    return {(file, file.stat().st_mtime) for folder in folders for each in RESUMABLE for file in folder.glob(each)}
