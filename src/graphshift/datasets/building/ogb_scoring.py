"""Scores by the evaluator of the Open Graph Benchmark (Hu et al., 2020)."""

import sys
from typing import Any

import numpy as np


def ogb_score(dataset: str, y: np.ndarray, scores: np.ndarray) -> float:
    """`y` is [graphs], or [graphs, end points] with NaN for a gap."""
    evaluator = import_ogb().Evaluator(dataset)
    (score,) = evaluator.eval({"y_true": y.reshape(len(y), -1), "y_pred": scores}).values()
    return float(score)


def import_ogb() -> Any:
    """`ogb.graphproppred`, without what it starts whenever it can: an online version check, and the import of PyG."""
    for module in ("outdated", "torch_geometric"):
        sys.modules.setdefault(module, None)  # type: ignore[arg-type]
    try:
        import ogb.graphproppred
    finally:
        if sys.modules["torch_geometric"] is None:
            del sys.modules["torch_geometric"]
    return ogb.graphproppred
