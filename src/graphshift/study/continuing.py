"""A run with more epochs goes on from a finished one with fewer, where that gives the very same result."""

from dataclasses import dataclass
from pathlib import Path

from graphshift.errors import UserError
from graphshift.study.plan import Run
from graphshift.study.records import CHECKPOINT, read_record


@dataclass(frozen=True)
class ShorterRun:
    """Its key differs from the longer run's in `training.epochs` alone."""

    folder: Path
    epochs: int
    data_checksum: str | None
    obstacle: str | None  # why the longer run cannot go on from it


def shorter_runs(run: Run) -> list[ShorterRun]:
    """The longest first."""
    cell, found = run.cell, []
    for path in cell.folder.parent.glob(f"*/{run.seed}/train.json") if cell.is_network else ():
        try:
            record = read_record(path)
        except UserError:  # another run's damage must not stop this one
            continue
        epochs = record.params.get("training", {}).get("epochs", 0)
        if record.status == "finished" and epochs < cell.training["epochs"] and cell.key_with(epochs) == path.parts[-3]:
            obstacle = _obstacle(run, path.parent, record.details.get("reads_length"))
            found.append(ShorterRun(path.parent, epochs, record.provenance.get("data_checksum"), obstacle))
    return sorted(found, key=lambda shorter: -shorter.epochs)


def run_to_continue(run: Run, data_checksum: str | None = None) -> ShorterRun | None:
    usable = (each for each in shorter_runs(run) if not each.obstacle and data_checksum in (None, each.data_checksum))
    return next(usable, None)


def _obstacle(run: Run, folder: Path, reads_length: bool | None) -> str | None:
    if reads_length:
        reader = "its cosine schedule" if run.cell.training["schedule"] == "cosine" else "the method"
        return f"{reader} depends on the length of training"
    if reads_length is None and any(part.endswith(".py") for part in run.cell.code):
        return "the release that trained the shorter run did not store all of a plug-in's state"
    return None if (folder / CHECKPOINT).exists() else "the shorter run's checkpoint is not here"
