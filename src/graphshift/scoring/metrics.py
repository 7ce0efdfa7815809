"""Scores of a model's outputs, [graphs, outputs], against labels, [graphs]. Two classes share one output."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Metric:
    title: str
    compute: Callable[[np.ndarray, np.ndarray], float]
    higher_is_better: bool = True

    def merit(self, score: float) -> float:
        """The score with its sign set so that more is better."""
        return score if self.higher_is_better else -score


def accuracy(y: np.ndarray, logits: np.ndarray) -> float:
    predicted = logits[:, 0] > 0 if logits.shape[1] == 1 else logits.argmax(1)
    return float(np.mean(predicted == y))


def roc_auc(y: np.ndarray, logits: np.ndarray) -> float:
    """The chance that a positive outranks a negative, a tie counting half.

    Every job scores every epoch, and importing scikit-learn for it would double a job's start-up.
    """
    positive, negative = logits[y == 1, 0], np.sort(logits[y == 0, 0])
    below, not_above = (np.searchsorted(negative, positive, side) for side in ("left", "right"))
    return int((below + not_above).sum()) / (2 * len(positive) * len(negative))


def rmse(y: np.ndarray, outputs: np.ndarray) -> float:
    return float(np.sqrt(np.mean((outputs[:, 0].astype(np.float64) - y) ** 2)))


METRICS = {
    "accuracy": Metric("accuracy", accuracy),
    "roc_auc": Metric("ROC-AUC", roc_auc),
    "rmse": Metric("RMSE", rmse, higher_is_better=False),
}
