"""Score a trained run. This is the only stage that shows a model the test split."""

from itertools import product

import numpy as np

from graphshift.estimators.explanations import explain
from graphshift.estimators.kinds import model_class
from graphshift.graphs.store import GraphStore
from graphshift.registry import SOURCES
from graphshift.scoring.metrics import METRICS
from graphshift.study.attempts import attempt
from graphshift.study.evaluations import begin_evaluation
from graphshift.study.plan import Dataset, Run
from graphshift.study.records import ID_MODEL, MODEL, PREDICTIONS, Record, read_record, record_path
from graphshift.tensor_files import Arrays, write_tensors
from graphshift.training.hardware import choose_device
from graphshift.training.run_setup import load_parts, new_record


def evaluate(run: Run, threads: int = 1) -> Record:
    with attempt(run):
        return _evaluate(run, threads)


def _evaluate(run: Run, threads: int) -> Record:
    dataset, folder, device = run.cell.dataset, run.folder, choose_device(threads)
    store = GraphStore(dataset.folder)
    begin_evaluation(run)
    record = new_record("evaluate", run, store, device)
    trained = read_record(record_path(folder, "train"))
    if trained.status == "diverged":
        record.finish(folder, {}, diverged=True, divergence=trained.details["divergence"])
        return record

    parts = load_parts(run.cell, store, ("test", "id_test"), device)
    files = {"": MODEL} | ({"_at_id_best": ID_MODEL} if "id_best_epoch" in trained.metrics else {})
    models = {suffix: model_class(run.cell.base).load(folder / file, device) for suffix, file in files.items()}
    scores = {"val": trained.metrics["val"]}
    predictions: Arrays = {}
    for (suffix, model), (part, graphs) in product(models.items(), parts.items()):
        estimate = model.estimate(graphs)
        if not np.isfinite(logits := estimate.outputs).all():
            record.finish(folder, {}, diverged=True, divergence=f"the {part} logits were not finite")
            return record
        scores[part + suffix] = _score(dataset, store, graphs.labels, logits)
        predictions |= {f"{part}.logits{suffix}": logits} if suffix else estimate.arrays(part, graphs)
    write_tensors(folder / PREDICTIONS, predictions, {"classes": dataset.classes})
    record.finish(folder, scores | explain(models[""], store, parts["test"], folder))
    return record


def _score(dataset: Dataset, store: GraphStore, y: np.ndarray, logits: np.ndarray) -> float:
    """By the benchmark's own evaluator, unless the study chose another metric."""
    official = SOURCES[dataset.source].official_score(y, logits) if dataset.metric == store.schema.metric else None
    return METRICS[dataset.metric].compute(y, logits) if official is None else official
