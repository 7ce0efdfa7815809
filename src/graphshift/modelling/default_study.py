"""The short comparison that `graphshift fit` runs, as the content of a params.yaml."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from graphshift.datasets.file import ENVIRONMENT
from graphshift.modelling.audit import Audit

STUDY = "fit"
BATCH_SIZE = 32
STEPS = 3000  # for each run, within the limits below
FEWEST_EPOCHS, MOST_EPOCHS = 10, 100
RARE_SHARE = 0.1  # of the largest class; many batches would lack a class this small


@dataclass(frozen=True)
class Budget:
    methods: Sequence[str] | None = None
    seeds: int = 3
    epochs: int | None = None


def default_params(
    name: str, dataset: dict[str, Any], found: Audit, budget: Budget, as_first_release: bool = False
) -> dict[str, Any]:
    methods, seeds, epochs = budget.methods, budget.seeds, budget.epochs
    train, has_environments, molecules = found.parts["train"], ENVIRONMENT in dataset, found.salts is not None
    if not methods:
        methods = ["forest", "erm", "gsn", "cvg"] if molecules else ["erm", "gsat", "cvg"]
        methods += ["groupdro"] * has_environments + ["ensemble"]
    if epochs is None:
        epochs = min(max(round(STEPS / math.ceil(train.graphs / BATCH_SIZE)), FEWEST_EPOCHS), MOST_EPOCHS)
    counts = [count for count in train.class_counts.values() if count]
    is_imbalanced = bool(counts) and min(counts) < RARE_SHARE * max(counts)
    settings: dict[str, dict[str, Any]] = {
        method: {"environments": ENVIRONMENT} for method in ("irm", "vrex", "groupdro") if has_environments
    }
    settings["gsat"] = {"decay_epochs": max(1, epochs // 6)}  # its schedule ends after a third of the budget
    study = {
        "description": f"Which method predicts {found.target} best under a split by {found.split['by']}?",
        "datasets": [name],
        "methods": list(methods),
        "seeds": seeds,
        "model": {"backbone": "gin", "layers": 3, "width": 64, "readout": "mean", "dropout": 0.1},
        "training": {
            "epochs": epochs,
            "batch_size": BATCH_SIZE,
            "sampling": "class-balanced" if is_imbalanced else "shuffled",
        },
        "method_settings": {method: values for method, values in settings.items() if method in methods},
        "deliver": "model",
    }
    return {"study": STUDY, "mlflow": False, "studies": {STUDY: study}, "datasets": {name: {"base": "file", **dataset}}}
