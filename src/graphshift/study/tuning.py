"""Choosing each cell's winner among its trials. Only training records are read, and those hold no test score."""

from pathlib import Path

from graphshift.keys.digests import digest
from graphshift.scoring.metrics import METRICS
from graphshift.study.plan import RUNS, Cell, Study
from graphshift.study.records import Record, find_record

CHOICES = RUNS / ".choices"


def choice_folder(study: Study) -> Path:
    return CHOICES / digest([trial.folder.as_posix() for trial in study.trials])


def with_winners(study: Study) -> Study:
    """`study`, with each tuned cell whose trials have all ended replaced by the best of them."""
    return study.model_copy(update={"cells": [_winner(cell, study.trial_seed) for cell in study.cells]})


def _winner(cell: Cell, seed: int) -> Cell:
    records = [record for trial in cell.trials if (record := find_record(trial.run(seed).folder, "train"))]
    if not records or len(records) < len(cell.trials):
        return cell

    def merit(record: Record) -> tuple[float, ...]:
        if record.status != "finished":
            return ()
        return METRICS[cell.dataset.metric].merit(record.metrics["val"]), -record.metrics["val_loss"]

    best = max(range(len(records)), key=lambda number: merit(records[number]))
    return cell.trials[best].model_copy(update={"trials": cell.trials})
