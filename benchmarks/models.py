"""Which measure of novelty flags a model's errors."""

import os
from pathlib import Path

import numpy as np
import yaml
from sklearn.decomposition import PCA
from sklearn.metrics import roc_auc_score

from benchmarks.commands import has_mirror
from graphshift.bayes import DirichletProcessMixture
from graphshift.graphs.store import GraphStore
from graphshift.scoring.outputs import log_probabilities
from graphshift.shift.descriptors import describe
from graphshift.shift.environments import FLOOR_SHARES
from graphshift.shift.novelty import novelty_class
from graphshift.stages.evaluate import evaluate
from graphshift.stages.foreground import build_missing_data
from graphshift.stages.train import train
from graphshift.study.loading import load_plan
from graphshift.study.records import PREDICTIONS, SPLIT, VALIDATION
from graphshift.tensor_files import read_tensors

FILES = {
    "bbbp": {"path": "bbbp/BBBP.csv", "target": "p_np"},
    "ec50": {"path": "drugood/ec50_assay.csv", "target": "active", "split": {"by": "column", "column": "split"}},
    "proteins": {"path": "tu/PROTEINS.zip"},
}
FINGERPRINT_COMPONENTS = 10


def _finished_study(dataset, methods, epochs):
    """One seed, on the default network."""
    params = yaml.safe_load(Path("params.yaml").read_text())
    if dataset in FILES:
        path = Path(os.environ["GRAPHSHIFT_MIRROR"], FILES[dataset]["path"])
        params["datasets"][dataset] = {"base": "file", **FILES[dataset], "path": str(path)}
    study = {"datasets": [dataset], "methods": methods, "seeds": 1, "training": {"epochs": epochs}}
    params["studies"]["measured"] = study
    Path("params.yaml").write_text(yaml.safe_dump(params))
    study = load_plan("measured").study
    for run in study.runs:
        build_missing_data(run.cell)
        train(run)
        evaluate(run)
    return study


def novelty(device):
    """The ROC-AUC with which each score tells wrong predictions from right ones; 0.5 is chance."""
    if not has_mirror():
        return
    for dataset, method in (("bbbp", "forest"), ("ec50", "forest"), ("proteins", "erm"), ("spmotif-small", "erm")):
        (run,) = _finished_study(dataset, [method], epochs=15).runs
        store, (split, _) = GraphStore(run.cell.dataset.folder), read_tensors(run.cell.dataset.split_folder / SPLIT)
        graphs = {part: [store.graph(number) for number in ids] for part, ids in split.items()}
        scores = {"nearest neighbour": novelty_class(store.schema.molecules).of(graphs["train"]).score}
        scores["mixture density"] = _mixture_novelty(graphs["train"], store.schema.molecules)
        for part, file in (("val", VALIDATION), ("test", PREDICTIONS)):
            arrays, _ = read_tensors(run.folder / file)
            wrong = log_probabilities(arrays[f"{part}.logits"]).argmax(1) != arrays[f"{part}.y"]
            row = {"data": dataset, "model": method, "split": part, "graphs": len(wrong), "wrong": int(wrong.sum())}
            yield row | {name: roc_auc_score(wrong, score(graphs[part])) for name, score in scores.items()}


def _mixture_novelty(train, molecules):
    """Minus the log predictive density of a graph's shape and, for a molecule, its fingerprint's main components."""

    def bits(graphs):
        return np.array([graph.notes["fingerprint"] > 0 for graph in graphs], np.float32)

    components = PCA(FINGERPRINT_COMPONENTS, random_state=0).fit(bits(train)) if molecules else None

    def points(graphs):
        return np.hstack([describe(graphs), *([components.transform(bits(graphs))] if molecules else [])])

    floor = FLOOR_SHARES[0] * points(train).var(axis=0) + 1e-9
    mixture = DirichletProcessMixture(variance_floor=floor, random_state=0).fit(points(train))
    return lambda graphs: -mixture.score_samples(points(graphs))
