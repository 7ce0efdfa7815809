"""Copy stage records into MLflow. Run folders are the truth, so a copy can be repeated and completes a broken one.

Jobs never import MLflow: several writers corrupt a new SQLite file, and a server that is down would stall them.
"""

import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from filelock import FileLock

from graphshift.errors import UserError
from graphshift.keys.digests import digest
from graphshift.study.loading import CACHE
from graphshift.study.records import read_history
from graphshift.tracking.artifacts import gather_artifacts
from graphshift.tracking.curves import Point, points_of
from graphshift.tracking.dvc_context import is_temporary_copy, project_folder
from graphshift.tracking.entries import Entry, read_entry, record_paths
from graphshift.tracking.mlflow_store import connect, runs_in
from graphshift.tracking.usage import Usage

# How far the copy of a run has come. These are written last, so that a copy cut short is not taken for a whole one.
ID_TAG, STARTED_TAG, COPIED_TAG = "graphshift.id", "graphshift.started", "graphshift.copied"
STATUS_TAG, EPOCHS_TAG = "graphshift.status", "graphshift.epochs"
STUDY_TAG = "study."  # and the study's name
MLFLOW_STATUS = {"running": "RUNNING", "finished": "FINISHED", "diverged": "FAILED", "failed": "FAILED"}


def copy_records() -> tuple[int, list[str]]:
    """The number of MLflow runs added or updated, and a sentence for each record that could not be copied."""
    (project_folder() / CACHE).mkdir(exist_ok=True)
    with FileLock(project_folder() / CACHE / "mlflow.lock"):
        copy = _Copy(*connect())
        copy.everything()
    return len(copy.changed), list(dict.fromkeys(copy.problems))


class _Copy:
    def __init__(self, client: Any, experiment: str) -> None:
        self.client, self.experiment, self.usage = client, experiment, Usage()
        self.runs = sorted((run for run in runs_in(client, experiment) if ID_TAG in run.data.tags), key=_started)
        self.newest = {run.data.tags[ID_TAG]: run for run in self.runs}
        self.seen: set[str] = set()
        self.changed: set[str] = set()
        self.problems = list(self.usage.problems)

    def everything(self) -> None:
        troubled = set()
        for path in record_paths():
            try:
                self._entry(read_entry(path))
            except Exception as error:  # MLflow passes on the errors of many libraries
                self.client.get_experiment(self.experiment)  # if the store itself is gone, this ends the copy
                rejection = f"{path} was not copied to MLflow ({type(error).__name__}: {str(error)[:300]})."
                self.problems.append(str(error) if isinstance(error, UserError) else rejection)
                troubled.add(path.parent.as_posix())
        for run in filter(_is_active, self.runs):
            if run.info.run_id not in self.seen and run.data.tags.get("path") not in troubled:
                self._tag(run, self._study_tags(run, {}))

    def _entry(self, entry: Entry) -> None:
        record, run = entry.record, self.newest.get(entry.record.id)
        # A run that lost its checkpoint starts over, and its new curves must not mix with the old.
        if run is None or (_epochs_copied(run) and _started(run) != _milliseconds(record.started)):
            name = f"{record.stage} {record.name}"
            run = self.client.create_run(self.experiment, _milliseconds(record.started), {ID_TAG: record.id}, name)
        self.seen.add(run.info.run_id)
        if not _is_active(run):
            return
        tags = self._study_tags(run, self.usage.roles.get(entry.folder, {}), needs_study=record.stage != "compare")
        self._tag(run, tags)
        is_growing = entry.outcome.status == "running" and len(read_history(entry.folder)) != _epochs_copied(run)
        if is_growing or run.data.tags.get(COPIED_TAG) != _version(entry):
            self._contents(entry, run, is_current=entry.folder in self.usage.roles)

    def _study_tags(self, run: Any, roles: Mapping[str, str], needs_study: bool = True) -> dict[str, str]:
        """`study.NAME` for each study that uses the run or once did, and whether any study uses it now."""
        before = {key: role for key, role in run.data.tags.items() if key.startswith(STUDY_TAG)}
        now = {_key(STUDY_TAG + name): role for name, role in roles.items()}
        if is_temporary_copy():  # what is current in the project stays so
            tags = dict.fromkeys(now, "experiment") | before
        else:
            known = {_key(STUDY_TAG + name) for name in self.usage.studies}
            gone = {key: "superseded" for key in before if key in known and before[key] != "experiment"}
            tags = before | gone | now
        is_current = not needs_study or not {"current", "trial"}.isdisjoint(tags.values())
        return tags | {"current": str(is_current).lower()}

    def _contents(self, entry: Entry, run: Any, is_current: bool) -> None:
        from mlflow.entities import Metric, Param

        record, outcome, run_id = entry.record, entry.outcome, run.info.run_id
        history = read_history(entry.folder)
        points = _new_points(entry, history, run)
        metrics = [Metric(_key(name), value, _milliseconds(time), epoch) for name, value, time, epoch in points]
        params = [Param(name, value) for name, value in _flat(record.params).items() if name not in run.data.params]
        self._tag(run, _flat(entry.facts))
        self.client.log_batch(run_id, metrics, params)
        if "error" in run.data.tags and not entry.error:
            self.client.delete_tag(run_id, "error")
        with tempfile.TemporaryDirectory() as folder:
            gather_artifacts(entry, Path(folder), is_current)
            if any(Path(folder).iterdir()):
                self.client.log_artifacts(run_id, folder)
        if outcome.ended is not None:
            ended = record.ended or outcome.ended  # scoring it again months later does not lengthen a training
            self.client.set_terminated(run_id, MLFLOW_STATUS[outcome.status], _milliseconds(ended))
        elif run.info.status != "RUNNING":
            self.client.update_run(run_id, "RUNNING")
        progress = {STARTED_TAG: _milliseconds(record.started), STATUS_TAG: record.status, EPOCHS_TAG: len(history)}
        self._tag(run, _flat(progress | {COPIED_TAG: _version(entry)}))

    def _tag(self, run: Any, tags: dict[str, str]) -> None:
        from mlflow.entities import RunTag

        if new := [RunTag(key, value) for key, value in tags.items() if run.data.tags.get(key) != value]:
            self.client.log_batch(run.info.run_id, tags=new)
            self.changed.add(run.info.run_id)


def _new_points(entry: Entry, history: list[dict[str, Any]], run: Any) -> list[Point]:
    """Their times follow from the records, so MLflow takes a repeated point for the one that it has."""
    record, evaluation = entry.record, entry.evaluation
    points: list[Point] = []
    if run.data.tags.get(STATUS_TAG) not in ("finished", "diverged"):
        last_and_best = () if record.status == "running" else (len(history), record.metrics.get("best_epoch", 0))
        points += points_of(history, record.started, _epochs_copied(run), last_and_best)
        points += [Point(name, value, record.ended or record.started, 0) for name, value in entry.metrics.items()]
    if evaluation:
        points += [
            Point(name, value, evaluation.ended or evaluation.started, 0) for name, value in entry.scores.items()
        ]
    return points


def _version(entry: Entry) -> str:
    return digest([[each.id, each.status, each.started, each.ended] for each in (entry.record, entry.outcome)])


def _is_active(run: Any) -> bool:
    return run.info.lifecycle_stage == "active"


def _started(run: Any) -> int:
    return int(run.data.tags.get(STARTED_TAG, run.info.start_time))


def _epochs_copied(run: Any) -> int:
    return int(run.data.tags.get(EPOCHS_TAG, 0))


def _milliseconds(time: float) -> int:
    return int(1000 * time)


def _flat(values: dict[str, Any], prefix: str = "") -> dict[str, str]:
    flat: dict[str, str] = {}
    for name, value in values.items():
        flat |= _flat(value, f"{prefix}{name}.") if isinstance(value, dict) else {_key(prefix + name): str(value)}
    return flat


def _key(name: str) -> str:
    """MLflow takes few characters in a key. The others are spelt out, so that two names stay two."""
    return re.sub(r"[^\w./ -]", lambda match: f"_{ord(match[0]):x}_", name)
