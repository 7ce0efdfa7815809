"""Delivered models: how predicting scales, and which measure of novelty flags their errors."""

import itertools
import os
import resource
import subprocess
import sys
from pathlib import Path

import numpy as np
import yaml
from sklearn.decomposition import PCA
from sklearn.metrics import roc_auc_score

from graphshift.bayes import DirichletProcessMixture
from graphshift.graphs.store import GraphStore
from graphshift.scoring.outputs import log_probabilities
from graphshift.shift.descriptors import describe
from graphshift.shift.environments import FLOOR_SHARES
from graphshift.shift.novelty import novelty_class
from graphshift.stages.blend import blend_members
from graphshift.stages.deliver import deliver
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


def _finished_study(dataset, methods, epochs, **more):
    """One seed, on the default network."""
    params = yaml.safe_load(Path("params.yaml").read_text())
    if dataset in FILES:
        path = Path(os.environ["GRAPHSHIFT_MIRROR"], FILES[dataset]["path"])
        params["datasets"][dataset] = {"base": "file", **FILES[dataset], "path": str(path)}
    study = {"datasets": [dataset], "methods": methods, "seeds": 1, "training": {"epochs": epochs}}
    params["studies"]["measured"] = study | more
    Path("params.yaml").write_text(yaml.safe_dump(params))
    study = load_plan("measured").study
    for run in study.runs:
        build_missing_data(run.cell)
        if run.cell.members:
            blend_members(run)
        else:
            train(run)
            evaluate(run)
    return study


def has_mirror():
    if not os.environ.get("GRAPHSHIFT_MIRROR"):
        print("Skipped: GRAPHSHIFT_MIRROR is not set.")
    return bool(os.environ.get("GRAPHSHIFT_MIRROR"))


def predicting(device):
    """Whole `graphshift predict` commands on Molhiv's SMILES, once and ten times over, with a model of BBBP."""
    if not has_mirror():
        return
    study = _finished_study("bbbp", ["forest", "erm", "ensemble"], epochs=5, deliver="model")
    chosen = deliver(study).details["comparison"]["winner"]
    header, *lines = Path(os.environ["GRAPHSHIFT_MIRROR"], "hiv/HIV.csv").read_text().split()
    first = None
    for rows in (41_000, 410_000):
        Path("many.csv").write_text("\n".join([header, *itertools.islice(itertools.cycle(lines), rows)]))
        command = ["predict", str(study.delivery.folder / "model"), "many.csv", "--out=many-out.csv", "--overwrite"]
        seconds, memory = _cost_of(command)
        first = first or seconds
        yield {
            "model": chosen,
            "molecules": rows,
            "CPU s": seconds,
            "ratio": seconds / first,
            "peak memory, MB": memory,
        }


def _cost_of(arguments):
    code = "from graphshift.cli.main import app; from graphshift.study.records import peak_memory_mb"
    code += "; app(standalone_mode=False); print(peak_memory_mb())"
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True, check=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, int(output.split()[-1])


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
