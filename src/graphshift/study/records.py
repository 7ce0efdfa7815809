"""What each stage writes beside its outputs: its settings, its metrics and where they came from.

A record is a stage's last file, so the stage is done exactly when its record exists.
"""

import json
import os
import platform
import re
import resource
import subprocess
import time
import uuid
from collections.abc import Iterable
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from graphshift.errors import UserError
from graphshift.files import damaged, read_json, write_json, write_text

STARTED_RUN = "run.json"  # a training record, written before the first epoch so that a run can be watched
HISTORY = "history.jsonl"
CHECKPOINT = "checkpoint.safetensors"
MODEL = "model.safetensors"
ID_MODEL = "id-model.safetensors"  # of the best epoch on `id_val`, where the data set has that part
PREDICTIONS = "predictions.safetensors"
VALIDATION = "validation.safetensors"  # predictions too, kept apart so that no choice needs the file of the test split
EXPLANATIONS = "explanations.safetensors"
SPLIT = "split.safetensors"
FOLDS = "folds.safetensors"
TESTED = "tested.safetensors"  # a delivered winner's predictions for the test graphs, as a user would get them
FEATURES = "features.safetensors"

LIBRARIES = ("graphshift", "torch", "numpy", "rdkit", "scikit-learn")  # those whose version can change a result
LAUNCHERS = {"slurm_job": "SLURM_JOB_ID", "dvc_experiment": "DVC_EXP_NAME"}

Stage = Literal["prepare", "split", "derive", "train", "choose", "evaluate", "deliver", "report", "compare"]


class Record(BaseModel):
    id: str = Field(default_factory=lambda: uuid.uuid4().hex)
    stage: Stage
    name: str
    status: Literal["running", "finished", "diverged", "failed"] = "running"
    params: dict[str, Any]
    metrics: dict[str, int | float] = {}
    details: dict[str, Any] = {}
    provenance: dict[str, Any] = Field(default_factory=lambda: provenance())
    started: float = Field(default_factory=time.time)
    ended: float | None = None

    def write(self, path: Path) -> None:
        write_json(path, self.model_dump(mode="json"))

    def finish(self, folder: Path, metrics: dict[str, Any], diverged: bool = False, **details: Any) -> None:
        self.status, self.ended = "diverged" if diverged else "finished", time.time()
        self.metrics = {**metrics, "peak_memory_mb": peak_memory_mb()}
        self.details |= details
        self.write(record_path(folder, self.stage))


def record_path(folder: Path, stage: Stage) -> Path:
    return folder / f"{stage}.json"


def read_record(path: Path) -> Record:
    try:
        return Record.model_validate(read_json(path))
    except ValidationError as error:
        raise damaged(path, f"{error.errors()[0]['loc']}: {error.errors()[0]['msg']}") from None


def find_record(folder: Path, stage: Stage) -> Record | None:
    path = record_path(folder, stage)
    return read_record(path) if path.exists() else None


def end_of(path: Path) -> float:
    """When the stage that wrote this record ended; 0 for any other file."""
    try:
        return read_record(path).ended or 0
    except UserError:
        return 0


def write_history(folder: Path, lines: Iterable[dict[str, Any]]) -> None:
    write_text(folder / HISTORY, "".join(json.dumps(line) + "\n" for line in lines))


def read_history(folder: Path) -> list[dict[str, Any]]:
    """A line for each finished epoch. Its format version is that of the run's record."""
    try:
        return [json.loads(line) for line in (folder / HISTORY).read_bytes().splitlines()]
    except FileNotFoundError:
        return []
    except ValueError as error:
        raise damaged(folder / HISTORY, str(error)) from None


def provenance() -> dict[str, Any]:
    versions = {package: metadata.version(package) for package in LIBRARIES}
    found = {"commit": _commit(), "python": platform.python_version(), **versions}
    return found | {name: os.environ[variable] for name, variable in LAUNCHERS.items() if os.environ.get(variable)}


def _commit() -> str | None:
    try:
        described = subprocess.run(
            ["git", "--no-optional-locks", "describe", "--always", "--dirty", "--exclude=*", "--abbrev=12"],
            capture_output=True,
            text=True,
            check=False,
        )
    except OSError:  # a compute node may have no git
        return None
    return described.stdout.strip() or None


def peak_memory_mb() -> int:
    # On Linux, getrusage would count the peak of the process that started this one.
    with suppress(OSError):
        if found := re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text()):
            return int(found[1]) // 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 2**20  # macOS counts bytes
