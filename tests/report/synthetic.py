"""Studies and run records that are made up, so that a report can be built without training. Paths are relative."""

import zlib
from itertools import pairwise
from pathlib import Path

import numpy as np

from graphshift.keys.digests import digest
from graphshift.settings.reporting import ReportSettings
from graphshift.study.plan import Cell, Dataset, Study
from graphshift.study.records import EXPLANATIONS, PREDICTIONS, Record, write_history
from graphshift.tensor_files import write_tensors

CLASSES = ["cycle", "house", "crane"]
CVG = {"nodes": 5, "beta_r": 1.0, "beta_g": 1.0, "variational": True}
PROVENANCE = {"commit": "0123456789ab", "python": "3.11.0", "graphshift": "0.1.0", "torch": "2.13.0", "numpy": "2.0.0"}
PROVENANCE |= {"data_checksum": "c0ffee123456", "device": "cpu", "threads": 1, "gpu_unusable": False}
PAPER_METHODS = ["erm", "attention", "asap", "topk", "gib", "gsn", "gsat"]
PAPER_METHODS += ["irm", "groupdro", "vrex", "dir", "gil", "ciga", "cvg"]
EDGE_SCORERS = {"attention", "asap", "topk", "gib", "gsat", "dir", "gil", "ciga"}


def dataset(name="motifs", source="spmotif", metric="accuracy", **settings):
    folder = Path("data", source, digest(settings))
    return Dataset(
        name=name,
        source=source,
        settings=({"bias": 1 / 3} if source.startswith("spmotif") else {}) | settings,
        split={"max_train": None, "seed": 0},
        metric=metric,
        classes=CLASSES,
        is_downloaded=False,
        missing_dependencies=[],
        folder=folder,
        split_folder=folder / "splits" / "all",
    )


def cell(data, method, base=None, oracle=False, backbone="gin", lr=0.001, **settings):
    base = base or method
    settings = (CVG if base == "cvg" else {}) | settings
    return Cell(
        dataset=data,
        method=method,
        base=base,
        settings=settings,
        model={"backbone": backbone, "readout": "mean"},
        training={"lr": lr},
        derived=[],
        uses_oracle=oracle,
        objection=None,
        folder=Path("runs", data.name, method, digest(settings, lr)),
    )


def tuned_cell(data, method, rates):
    """Its first trial has the study's own learning rate, and draws nothing."""
    drawn = [cell(data, method, lr=lr).model_copy(update={"drawn": {"training.lr": lr}}) for lr in rates]
    return cell(data, method).model_copy(update={"trials": [cell(data, method), *drawn], "is_chosen": False})


def study(cells, seeds=3, name="made-up", **report):
    return Study(
        name=name,
        description="Synthetic records; these scores mean nothing.",
        cells=cells,
        seeds=list(range(seeds)),
        trial_seed=0,
        report=ReportSettings(**report),
    )


def paper_sized_study():
    """14 methods on 7 data sets with 10 seeds."""
    datasets = [dataset("spmotif-balanced"), *(dataset(f"spmotif-{bias}", bias=bias) for bias in (0.5, 0.7, 0.9))]
    datasets += [dataset(name, name) for name in ("mnist75sp", "graph-sst2")] + [dataset("molhiv", "molhiv", "roc_auc")]
    return study([cell(data, method) for data in datasets for method in PAPER_METHODS], seeds=10, quoted=True)


def write_run(run, test=None, val=None, epochs=4, divergence=None, evaluated=True, provenance=None, **scores):
    """Scores that are not given are drawn around a level that follows from the cell's name."""
    rng = np.random.default_rng(zlib.crc32(str(run).encode()))
    level = 0.35 + zlib.crc32(run.cell.method.encode()) % 30 / 100 - 0.1 * run.cell.dataset.settings.get("bias", 0)
    test = level + rng.normal(0, 0.02) if test is None else test
    val = test + 0.1 if val is None else val
    curve = val - 0.3 * np.exp(-5 * np.arange(epochs) / epochs) - np.abs(rng.normal(0, 0.01, epochs))
    curve[-1] = val
    terms = {"steps": 282, "train_seconds": 1.5, "loss": float(rng.random()), "risk": float(rng.random())}
    history = [{"epoch": n, **terms, "val": v, "val_loss": 1 - v} for n, v in enumerate(curve.tolist(), 1)]
    write_history(run.folder, history)

    def finish(stage, metrics):
        record = Record(stage=stage, name=str(run), params={}, provenance=PROVENANCE | (provenance or {}))
        record.finish(run.folder, metrics, bool(divergence), **({"divergence": divergence} if divergence else {}))

    cost = {"epochs": epochs, "train_seconds": 1.5 * epochs, "parameters": 12345}
    finish("train", cost if divergence else cost | {"best_epoch": epochs, "val": val, "val_loss": 1 - val})
    if evaluated:
        finish("evaluate", {} if divergence else {"val": val, "test": test, **_explain(run, rng), **scores})


def write_predictions(run, y, logits):
    write_tensors(run.folder / PREDICTIONS, {"test.ids": np.arange(len(y)), "test.y": y, "test.logits": logits})


def write_runs(whole, epochs=4):
    for run in whole.runs:
        held_out = {"id_test": 0.9 - run.seed / 500} if run.cell.dataset.source != "molhiv" else {}
        write_run(run, epochs=epochs, **held_out)
    return whole


def write_scores(data, scores, **report):
    """A study of one data set, whose methods have these test scores. None is a run that is missing."""
    whole = study([cell(data, method) for method in scores], max(map(len, scores.values())), **report)
    for each in whole.cells:
        for seed, score in enumerate(scores[each.method]):
            if score is not None:
                write_run(each.run(seed), test=score)
    return whole


def _explain(run, rng):
    arrays, metrics = {}, {}
    if run.cell.base == "cvg":
        nodes = run.cell.settings["nodes"]
        upper = np.triu(rng.random((len(CLASSES), 8, nodes, nodes)) < 0.4, 1)
        adjacency = (upper | upper.swapaxes(2, 3)).astype(np.float32)
        metrics["generated_edges"] = float(upper.sum((2, 3)).mean())
        for label, graphs in enumerate(adjacency):
            arrays |= {f"generated.{label}.mean": graphs.mean(0), f"generated.{label}.examples": graphs[:4]}
    elif run.cell.base in EDGE_SCORERS and run.cell.dataset.source == "spmotif":
        edges = np.array([*pairwise(range(30)), (25, 29)]).T  # a path that ends in a cycle of five
        motif = edges.min(0) >= 25
        metrics["motif_auc"] = 0.7 + run.seed / 100
        for label in range(len(CLASSES)):
            example = {"edge_index": edges, "motif": motif, "scores": rng.random(len(motif)) + 0.5 * motif}
            arrays |= {f"example.{label}.{name}": array for name, array in example.items()}
    if arrays:
        write_tensors(run.folder / EXPLANATIONS, arrays, {"classes": CLASSES})
    return metrics
