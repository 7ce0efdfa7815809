"""Scores of a model's outputs, [graphs, outputs], against labels, [graphs]. Two classes share one output.

With several end points, a score is the mean over those that have one, each on the graphs that have a value for it.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from graphshift.scoring.labels import known_rows


@dataclass(frozen=True)
class Metric:
    title: str
    of_one: Callable[[np.ndarray, np.ndarray], float]  # for one end point
    higher_is_better: bool = True  # if so, it is a fraction and scores classes; if not, it is a regression's error
    ranks: bool = False  # it sets positives against negatives, and needs both

    def compute(self, y: np.ndarray, outputs: np.ndarray) -> float:
        """NaN where it is undefined."""
        if y.ndim == 2:
            scores = [score for score in self.by_endpoint(y, outputs) if not np.isnan(score)]
            return float(np.mean(scores)) if scores else np.nan
        return self.of_one(y, outputs) if len(y) and not (self.ranks and y.min() == y.max()) else np.nan

    def by_endpoint(self, y: np.ndarray, outputs: np.ndarray) -> list[float]:
        return [self.compute(y[rows, at], outputs[rows, at, None]) for at, rows in known_rows(y)]

    def objection(self, classes: int) -> str | None:
        """Why it cannot score a target with this many classes, of which a regression has 0."""
        if self.higher_is_better != bool(classes):
            return f"{self.title} scores {'classes, not a regression' if self.higher_is_better else 'a regression'}"
        return f"{self.title} needs two classes, and there are {classes}" if self.ranks and classes != 2 else None

    def merit(self, score: float) -> float:
        """The score with its sign set so that more is better."""
        return score if self.higher_is_better else -score


def predicted_classes(logits: np.ndarray) -> np.ndarray:
    return logits[:, 0] > 0 if logits.shape[1] == 1 else logits.argmax(1)


def accuracy(y: np.ndarray, logits: np.ndarray) -> float:
    return float(np.mean(predicted_classes(logits) == y))


def roc_auc(y: np.ndarray, logits: np.ndarray) -> float:
    """The chance that a positive outranks a negative, a tie counting half.

    Every job scores every epoch, and importing scikit-learn for it would double a job's start-up.
    """
    positive, negative = logits[y == 1, 0], np.sort(logits[y == 0, 0])
    below, not_above = (np.searchsorted(negative, positive, side) for side in ("left", "right"))
    return int((below + not_above).sum()) / (2 * len(positive) * len(negative))


def rmse(y: np.ndarray, outputs: np.ndarray) -> float:
    return float(np.sqrt(np.mean((outputs[:, 0].astype(np.float64) - y) ** 2)))


def mae(y: np.ndarray, outputs: np.ndarray) -> float:
    return float(np.mean(np.abs(outputs[:, 0].astype(np.float64) - y)))


def average_precision(y: np.ndarray, logits: np.ndarray) -> float:
    """The mean, over the positives, of the share of positives among the graphs that score at least as high."""
    everyone, positive = np.sort(logits[:, 0]), np.sort(logits[y == 1, 0])
    hits, picks = (len(scores) - np.searchsorted(scores, positive) for scores in (positive, everyone))
    return float(np.mean(hits / picks))


METRICS = {
    "accuracy": Metric("accuracy", accuracy),
    "roc_auc": Metric("ROC-AUC", roc_auc, ranks=True),
    "average_precision": Metric("average precision", average_precision, ranks=True),
    "rmse": Metric("RMSE", rmse, higher_is_better=False),
    "mae": Metric("MAE", mae, higher_is_better=False),
}
