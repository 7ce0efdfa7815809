"""Which process works on a run, and whether it still lives. The note lies beside the logs, which DVC does not keep."""

import os
import socket
import subprocess
from pathlib import Path

import psutil
from pydantic import BaseModel

from graphshift.files import Unreadable, read_json, write_json
from graphshift.study.plan import Run

NOTE = "process.json"
SAME_START = 2.0  # seconds; the clock may have been adjusted between two readings of a process's start


class Process(BaseModel):
    host: str
    pid: int
    started: float
    slurm_job: str | None

    @classmethod
    def own(cls) -> "Process":
        started, job = psutil.Process().create_time(), os.environ.get("SLURM_JOB_ID")
        return cls(host=socket.gethostname(), pid=os.getpid(), started=started, slurm_job=job)

    @classmethod
    def at_work_on(cls, run: Run) -> "Process | None":
        """One that has ended, if it was killed before it could remove its note."""
        try:
            return cls(**read_json(note_of(run)))
        except Unreadable:
            return None

    def take(self, run: Run) -> None:
        write_json(note_of(run), self.model_dump())

    def is_alive(self) -> bool:
        """On another machine only Slurm can tell, and in doubt it is."""
        if self.host == socket.gethostname():
            try:
                found = psutil.Process(self.pid)
                return abs(found.create_time() - self.started) < SAME_START and found.status() != psutil.STATUS_ZOMBIE
            except psutil.NoSuchProcess:
                return False
        if self.slurm_job is None:
            return True
        # A job that was preempted and queued again keeps its number.
        return self.slurm_job != os.environ.get("SLURM_JOB_ID") and _slurm_may_run(self.slurm_job)

    def __str__(self) -> str:
        return f"Slurm job {self.slurm_job}" if self.slurm_job else f"process {self.pid} on {self.host}"


def note_of(run: Run) -> Path:
    return run.log_folder / NOTE


def _slurm_may_run(job: str) -> bool:
    command = ["squeue", "--noheader", "--format=%A", "--states=RUNNING,SUSPENDED", f"--jobs={job}"]
    try:
        answer = subprocess.run(command, capture_output=True, text=True, timeout=30, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return True
    return job in answer.stdout.split() if answer.returncode == 0 else "Invalid job id" not in answer.stderr
