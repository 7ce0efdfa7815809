"""What became of each run that a study names. Runs come from the plan or a manifest, never from a glob."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from graphshift.errors import UserError
from graphshift.files import damaged
from graphshift.study.evaluations import is_evaluated
from graphshift.study.plan import Cell, Study
from graphshift.study.records import Record, find_record, record_path
from graphshift.study.states import state_of


@dataclass(frozen=True)
class Outcome:
    cell: Cell
    seed: int
    status: Literal["finished", "diverged", "failed", "missing"]
    folder: Path | None  # unknown while a tuned cell has no winner
    reason: str = ""
    metrics: dict[str, float] = field(default_factory=dict)  # of training and of evaluation
    provenance: dict[str, Any] = field(default_factory=dict)  # of training
    gpu_unusable: bool = False  # in training or in evaluation


def gather_outcomes(study: Study) -> list[Outcome]:
    outcomes = [_outcome(cell, seed, study.trial_seed) for cell in study.cells for seed in study.seeds]
    _require_one_version_of_each_dataset(outcomes)
    return outcomes


def _outcome(cell: Cell, seed: int, trial_seed: int) -> Outcome:
    if not cell.is_chosen:
        for trial in cell.trials:
            if (state := state_of(trial.run(trial_seed), is_trial=True)).status == "failed":
                return Outcome(cell, seed, "failed", None, f"a tuning trial failed: {state.reason}")
        return Outcome(cell, seed, "missing", None, "its tuning trials have not all ended")
    folder = cell.run(seed).folder
    trained, evaluated = find_record(folder, "train"), find_record(folder, "evaluate")
    if trained is None or evaluated is None or not is_evaluated(cell.run(seed)):
        if (state := state_of(cell.run(seed))).status == "failed":
            return Outcome(cell, seed, "failed", folder, state.reason)
        return Outcome(cell, seed, "missing", folder, "not evaluated" if trained else "not trained")
    gpu_unusable = any(record.provenance.get("gpu_unusable") for record in (trained, evaluated))
    if evaluated.status == "diverged":
        reason = evaluated.details.get("divergence", "no reason was recorded")
        return Outcome(cell, seed, "diverged", folder, reason, {}, trained.provenance, gpu_unusable)
    _require_entries(trained, folder, ("val", "best_epoch", "epochs", "train_seconds"))
    _require_entries(evaluated, folder, ("test",))
    metrics = evaluated.metrics | trained.metrics
    return Outcome(cell, seed, "finished", folder, "", metrics, trained.provenance, gpu_unusable)


def _require_entries(record: Record, folder: Path, metrics: tuple[str, ...]) -> None:
    absent = [name for name in metrics if name not in record.metrics]
    absent += [] if "data_checksum" in record.provenance else ["data_checksum"]
    if absent:
        raise damaged(record_path(folder, record.stage), f"it has no {absent[0]}")


def _require_one_version_of_each_dataset(outcomes: list[Outcome]) -> None:
    """The key covers our code and settings. The checksum also catches a library that built other graphs from them."""
    first: dict[str, Outcome] = {}
    for outcome in outcomes:
        if outcome.status == "finished":
            other = first.setdefault(outcome.cell.dataset.name, outcome)
            if other.provenance["data_checksum"] != outcome.provenance["data_checksum"]:
                raise UserError(
                    f"{other.folder} and {outcome.folder} were trained on different versions of "
                    f"'{outcome.cell.dataset.name}', which one column must not mix. Delete the runs whose "
                    f"data_checksum differs from the checksum in {outcome.cell.dataset.folder}/prepare.json, "
                    "and run again."
                )
