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
STRONGEST = ["gp", "boosting"]  # on molecules. The forest mostly makes their average worse
READING_ENVIRONMENTS = ("irm", "vrex", "groupdro", "dann", "coral", "leci")
LARGE = 5000  # training graphs
FOLDS = 5
FEWEST_TO_CHOOSE_ON, FEWEST_OF_A_CLASS = 100, 10  # validation graphs


@dataclass(frozen=True)
class Budget:
    methods: Sequence[str] | None = None
    seeds: int = 3
    epochs: int | None = None


def default_params(name: str, dataset: dict[str, Any], found: Audit, budget: Budget) -> dict[str, Any]:
    methods = budget.methods or _candidates(found, budget, ENVIRONMENT in dataset)
    if _needs_folds(found):
        dataset = dataset | {"split": {"folds": FOLDS} | dataset["split"]}
    params = _params(name, dataset, found, methods, budget)
    if found.smiles is not None and not budget.methods:
        params["studies"][STUDY]["method_settings"]["ensemble"] = {"members": STRONGEST}
    return params


def first_release_params(name: str, dataset: dict[str, Any], found: Audit, budget: Budget) -> dict[str, Any]:
    """To recognise a fit that the first release began."""
    methods = ["forest", "erm", "gsn", "cvg"] if found.smiles is not None else ["erm", "gsat", "cvg"]
    methods += ["groupdro"] * (ENVIRONMENT in dataset) + ["ensemble"]
    return _params(name, dataset, found, budget.methods or methods, budget)


def _candidates(found: Audit, budget: Budget, has_environments: bool) -> list[str]:
    if found.smiles is None:
        return ["erm", "gsat", "cvg", *["groupdro"] * has_environments, "ensemble"]
    # For several end points, or for many amounts, the forest is by far the slowest, and it seldom wins.
    is_quick = not found.end_points and (found.task == "classification" or found.parts["train"].graphs <= LARGE)
    networks = ["dmpnn"] * (budget.epochs is not None) + ["groupdro"] * has_environments
    return [*["forest"] * is_quick, *STRONGEST, *networks, "ensemble"]


def _needs_folds(found: Audit) -> bool:
    val = found.parts["val"]
    rarest = min(val.class_counts.values(), default=val.graphs)
    return (val.graphs < FEWEST_TO_CHOOSE_ON or rarest < FEWEST_OF_A_CLASS) and found.parts["train"].graphs <= LARGE


def _params(name: str, dataset: dict[str, Any], found: Audit, methods: Sequence[str], budget: Budget) -> dict[str, Any]:
    train, epochs = found.parts["train"], budget.epochs
    if epochs is None:
        epochs = min(max(round(STEPS / math.ceil(train.graphs / BATCH_SIZE)), FEWEST_EPOCHS), MOST_EPOCHS)
    counts = [count for count in train.class_counts.values() if count]
    is_imbalanced = bool(counts) and min(counts) < RARE_SHARE * max(counts) and not found.end_points
    settings: dict[str, dict[str, Any]] = {
        method: {"environments": ENVIRONMENT} for method in READING_ENVIRONMENTS if ENVIRONMENT in dataset
    }
    settings["gsat"] = {"decay_epochs": max(1, epochs // 6)}  # its schedule ends after a third of the budget
    settings["gala"] = {"assistant_epochs": max(1, epochs // 5)}
    settings["dmpnn"] = {"model": {"width": 300, "batch_norm": False}}  # as its authors have it
    study = {
        "description": f"Which method predicts {found.target} best under a split by {found.split['by']}?",
        "datasets": [name],
        "methods": list(methods),
        "seeds": budget.seeds,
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
