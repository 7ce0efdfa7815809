"""How far a run is, by its files and its process."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from graphshift.study.attempts import KILLED, started_record
from graphshift.study.evaluations import is_evaluated
from graphshift.study.plan import Run
from graphshift.study.processes import Process
from graphshift.study.records import Stage, read_record, record_path

Status = Literal["finished", "diverged", "failed", "running", "waiting"]


@dataclass(frozen=True, eq=False)
class State:
    run: Run
    status: Status
    reason: str = ""

    @property
    def has_ended(self) -> bool:
        return self.status in ("finished", "diverged")

    @property
    def is_trained(self) -> bool:
        return record_path(self.run.folder, "train").exists()

    @property
    def log(self) -> Path:
        """Of the stage that it has reached."""
        return self.run.log_folder / ("evaluate.log" if self.is_trained and not self.has_ended else "train.log")


def state_of(run: Run, is_trial: bool = False) -> State:
    """A tuning trial ends with its training."""
    stage: Stage = "train" if is_trial else "evaluate"
    process = Process.at_work_on(run)  # read first, so that a run that ends just now is not taken for a killed one
    is_alive = process is not None and process.is_alive()
    if record_path(run.folder, "train").exists() and (is_trial or is_evaluated(run)):
        record = read_record(record_path(run.folder, stage))
        return State(run, record.status, record.details.get("divergence", ""))
    if process and (is_alive or process != Process.at_work_on(run)):
        return State(run, "running", str(process))
    if process:
        return State(run, "failed", KILLED)
    if (started := started_record(run)) and started.status == "failed":
        return State(run, "failed", started.details["error"])
    return State(run, "waiting")
