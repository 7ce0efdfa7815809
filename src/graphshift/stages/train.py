"""Train one run. This stage loads the training and validation graphs only."""

import sys

from graphshift.estimators.kinds import model_class
from graphshift.files import remove_drafts
from graphshift.graphs.store import GraphStore
from graphshift.settings.shared import ModelSettings, TrainingSettings
from graphshift.study.attempts import attempt, started_record
from graphshift.study.plan import Run
from graphshift.study.records import (
    CHECKPOINT,
    MODEL,
    STARTED_RUN,
    VALIDATION,
    Record,
    record_path,
    write_history,
)
from graphshift.tensor_files import write_tensors
from graphshift.training.checkpoint import Progress
from graphshift.training.hardware import choose_device
from graphshift.training.run_setup import load_parts, new_record


def train(run: Run, threads: int = 1) -> Record:
    with attempt(run):
        return _train(run, threads)


def _train(run: Run, threads: int) -> Record:
    cell, folder, device = run.cell, run.folder, choose_device(threads)
    store = GraphStore(cell.dataset.folder)
    graphs = load_parts(cell, store, ("train", "val"), device)

    record = new_record("train", run, store, device)
    if earlier := started_record(run):
        record.id = earlier.id  # every attempt is the same run in MLflow
        if (folder / CHECKPOINT).exists():
            record.started, record.details["resumes"] = earlier.started, earlier.details.get("resumes", 0) + 1
    record.write(folder / STARTED_RUN)
    record_path(folder, "evaluate").unlink(missing_ok=True)
    remove_drafts(folder)

    def show(progress: Progress) -> None:
        write_history(folder, progress.history)
        shown = (f"{name} {value:.5g}" for name, value in progress.history[-1].items() if name != "ended_at")
        print(", ".join(shown), file=sys.stderr)

    model = model_class(cell.base).untrained(
        cell.base, cell.settings, ModelSettings(**cell.model), graphs["train"], run.seed
    )
    progress = model.fit(graphs["train"], graphs["val"], TrainingSettings(**cell.training), folder / CHECKPOINT, show)
    write_history(folder, progress.history)  # a kill may have fallen between the last checkpoint and its line

    metrics = {
        "epochs": len(progress.history),
        "train_seconds": sum(line["train_seconds"] for line in progress.history),
        "parameters": model.parameter_count(),
    }
    if progress.divergence:
        record.finish(folder, metrics, diverged=True, divergence=progress.divergence)
    else:
        model.save(folder / MODEL)
        val = graphs["val"]
        predictions = {"val.ids": val.ids, "val.y": val.labels, "val.logits": model.predict(val)}
        write_tensors(folder / VALIDATION, predictions, {"classes": cell.dataset.classes})
        best = {"best_epoch": progress.best_epoch, "val": progress.best["val"], "val_loss": progress.best["val_loss"]}
        record.finish(folder, best | metrics)
    return record
