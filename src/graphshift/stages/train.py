"""Train one run. This stage loads the training and validation graphs only."""

import shutil
import sys

from graphshift.estimators.base import Model
from graphshift.estimators.kinds import model_class
from graphshift.files import remove_drafts, replacing
from graphshift.graphs.graph_set import GraphSet
from graphshift.graphs.store import GraphStore
from graphshift.settings.shared import ModelSettings, TrainingSettings
from graphshift.stages.cross_validation import cross_validate
from graphshift.study.attempts import attempt, started_record
from graphshift.study.continuing import run_to_continue
from graphshift.study.plan import Run
from graphshift.study.records import (
    CHECKPOINT,
    ID_MODEL,
    MODEL,
    STARTED_RUN,
    VALIDATION,
    Record,
    record_path,
    write_history,
)
from graphshift.tensor_files import Arrays, write_tensors
from graphshift.training.checkpoint import Progress
from graphshift.training.hardware import choose_device
from graphshift.training.run_setup import load_parts, new_record
from graphshift.training.steps import Divergence


def train(run: Run, threads: int = 1) -> Record:
    with attempt(run):
        return _train(run, threads)


def _train(run: Run, threads: int) -> Record:
    cell, folder, device = run.cell, run.folder, choose_device(threads)
    store = GraphStore(cell.dataset.folder)
    graphs = load_parts(cell, store, ("train", "val", "id_val"), device)

    record = new_record("train", run, store, device)
    if earlier := started_record(run):
        record.id = earlier.id  # every attempt is the same run in MLflow
        if (folder / CHECKPOINT).exists():
            record.started, record.details["resumes"] = earlier.started, earlier.details.get("resumes", 0) + 1
            record.details |= {key: earlier.details[key] for key in ("continues",) if key in earlier.details}
    if not (folder / CHECKPOINT).exists() and (shorter := run_to_continue(run, store.checksum)):
        with replacing(folder / CHECKPOINT) as draft:
            shutil.copyfile(shorter.folder / CHECKPOINT, draft)
        record.details["continues"] = shorter.folder.as_posix()
    record.write(folder / STARTED_RUN)
    record_path(folder, "evaluate").unlink(missing_ok=True)
    remove_drafts(folder)

    def show(progress: Progress) -> None:
        write_history(folder, progress.history)
        shown = (f"{name} {value:.5g}" for name, value in progress.history[-1].items() if name != "ended_at")
        print(", ".join(shown), file=sys.stderr)

    def untrained(graphs: GraphSet) -> Model:
        return model_class(cell.base).untrained(cell.base, cell.settings, ModelSettings(**cell.model), graphs, run.seed)

    model = untrained(graphs["train"])
    training = TrainingSettings(**cell.training)
    progress = model.fit(graphs["train"], graphs["val"], training, folder / CHECKPOINT, show, graphs.get("id_val"))
    write_history(folder, progress.history)  # a kill may have fallen between the last checkpoint and its line

    metrics = {
        "epochs": len(progress.history),
        "train_seconds": sum(line["train_seconds"] for line in progress.history),
        "parameters": model.parameter_count(),
    }
    out_of_fold: Arrays = {}
    if cell.dataset.split.get("folds") and progress.best_epoch and not progress.divergence:
        try:
            out_of_fold = cross_validate(run, untrained, graphs["train"].joined(graphs["val"]), progress.best_epoch)
        except Divergence as divergence:
            progress.divergence = str(divergence)
    if progress.divergence:
        record.finish(folder, metrics, diverged=True, divergence=progress.divergence)
    else:
        model.save(folder / MODEL)
        predictions = model.estimate(graphs["val"]).arrays("val", graphs["val"]) | out_of_fold
        write_tensors(folder / VALIDATION, predictions, {"classes": cell.dataset.classes})
        best = {"best_epoch": progress.best_epoch, "val": progress.best["val"], "val_loss": progress.best["val_loss"]}
        if progress.id_best_epoch:
            model.save(folder / ID_MODEL, progress.id_best_weights)
            id_best = progress.history[progress.id_best_epoch - 1]
            best |= {"id_best_epoch": progress.id_best_epoch, "id_val": id_best["id_val"]}
        record.finish(folder, best | metrics, reads_length=progress.reads_length)
    return record
