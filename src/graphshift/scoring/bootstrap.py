"""A paired bootstrap of the test set: every run is scored on the same resamples of its graphs, or of whole groups.

A resample is held as the number of times that it drew each graph, so no prediction is copied or sorted twice.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from graphshift.scoring.labels import known_rows, one_label
from graphshift.scoring.metrics import METRICS, predicted_classes
from graphshift.scoring.statistics import Draw

RESAMPLES = 1000
MOST_COUNTS = 2_000_000  # held at once, which bounds the memory for a large test set

Scorer = Callable[[np.ndarray], np.ndarray]  # from counts [graphs, resamples] to scores [runs, resamples]


@dataclass(frozen=True)
class Bootstrap:
    means: dict[str, np.ndarray]  # each method's mean score over its seeds, [resamples]
    freedom: float

    def draw(self, method: str, minus: str | None = None) -> Draw:
        """How much a mean, or a difference of two, varies with the test set.

        From g groups a bootstrap finds (g - 1) / g of the variance, which is made up for. The result is rounded,
        because the last digits of a matrix product change with the number of threads.
        """
        scores = self.means[method] if minus is None else self.means[method] - self.means[minus]
        sd = scores.std(ddof=1) * math.sqrt(1 + 1 / self.freedom)
        return Draw(float(f"{sd:.6g}"), self.freedom)


def bootstrap(metric: str, y: np.ndarray, outputs: Mapping[str, Sequence[np.ndarray]], groups: np.ndarray) -> Bootstrap:
    """`outputs` holds each method's, seed by seed."""
    scores = resampled_scores(metric, y, [each for seeds in outputs.values() for each in seeds], groups)
    by_method = np.split(scores, np.cumsum([len(seeds) for seeds in outputs.values()])[:-1])
    freedom = max(round(effective_groups(metric, y, groups) - 1, 2), 1.0)
    return Bootstrap({method: seeds.mean(0) for method, seeds in zip(outputs, by_method, strict=True)}, freedom)


def resampled_scores(metric: str, y: np.ndarray, outputs: Sequence[np.ndarray], groups: np.ndarray) -> np.ndarray:
    """[runs, resamples], from each run's outputs [graphs, outputs] and each graph's group [graphs], counted from 0.

    A resample that lacks a class has no ROC-AUC, and is left out.
    """
    score, rng, size = _scorer(metric, y, outputs), np.random.default_rng(0), int(groups.max()) + 1
    step, blocks = max(1, MOST_COUNTS // len(y)), []
    for start in range(0, RESAMPLES, step):
        resamples = min(step, RESAMPLES - start)
        drawn = rng.integers(size, size=(resamples, size)) * resamples + np.arange(resamples)[:, None]
        counts = np.bincount(drawn.ravel(), minlength=size * resamples).reshape(size, resamples)
        blocks.append(score(counts.astype(np.int32)[groups]))
    scores = np.hstack(blocks)
    return scores[:, np.isfinite(scores).all(0)]


def effective_groups(metric: str, y: np.ndarray, groups: np.ndarray) -> float:
    """Kish's (sum w)^2 / sum w^2 over the groups' weights in the score: fewer than there are, if some weigh more.

    In ROC-AUC both classes weigh the same, so a graph of the rare class counts for many.
    """
    y = one_label(y)
    weights = np.bincount(groups, 1 / np.bincount(y)[y] if METRICS[metric].ranks else None)
    return float(weights.sum() ** 2 / (weights**2).sum())


def _scorer(metric: str, y: np.ndarray, outputs: Sequence[np.ndarray]) -> Scorer:
    """With several end points, the mean over those that have a score in the resample."""
    if y.ndim == 1:
        return SCORERS[metric](y, outputs)
    scorers = [(rows, SCORERS[metric](y[rows, at], [o[rows, at, None] for o in outputs])) for at, rows in known_rows(y)]

    @np.errstate(invalid="ignore")
    def score(counts: np.ndarray) -> np.ndarray:
        scores = np.array([of_one(counts[rows]) for rows, of_one in scorers])
        return np.nansum(scores, axis=0) / np.isfinite(scores).sum(0)

    return score


def _accuracy(y: np.ndarray, outputs: Sequence[np.ndarray]) -> Scorer:
    is_right = np.array([predicted_classes(each) == y for each in outputs], float)
    return lambda counts: is_right @ counts.astype(float) / counts.sum(0)


def _rmse(y: np.ndarray, outputs: Sequence[np.ndarray]) -> Scorer:
    squares = np.array([(each[:, 0].astype(np.float64) - y) ** 2 for each in outputs])
    return lambda counts: np.sqrt(squares @ counts.astype(float) / counts.sum(0))


def _mae(y: np.ndarray, outputs: Sequence[np.ndarray]) -> Scorer:
    errors = np.array([np.abs(each[:, 0].astype(np.float64) - y) for each in outputs])
    return lambda counts: errors @ counts.astype(float) / counts.sum(0)


def _average_precision(y: np.ndarray, outputs: Sequence[np.ndarray]) -> Scorer:
    """A run's `reach`, [levels + 1, graphs], marks how many of the positives' levels lie above each graph."""
    positives, rankings = np.flatnonzero(y == 1), []
    for each in outputs:
        levels = np.unique(-each[positives, 0])
        places = np.searchsorted(levels, -each[:, 0])
        rankings.append(csr_array((np.ones(len(y)), (places, np.arange(len(y)))), (len(levels) + 1, len(y))))

    def score(counts: np.ndarray) -> np.ndarray:
        hits, total = counts * (y == 1)[:, None], counts[positives].sum(0)
        found = [(reach @ hits, np.cumsum(reach @ counts, 0).clip(1)) for reach in rankings]
        sums = np.array([(new * np.cumsum(new, 0) / picks).sum(0) for new, picks in found])
        return sums / np.where((total > 0) & (total < counts.sum(0)), total, np.nan)

    return score


def _roc_auc(y: np.ndarray, outputs: Sequence[np.ndarray]) -> Scorer:
    """A positive gets half a point for each negative below its level, and half for each that is not above it.

    A run's `firsts`, [levels + 1, negatives], marks the first level at which a negative counts in either way. So the
    running sum goes over the positives' levels, which are usually few, and not over all graphs.
    """
    positives, negatives = np.flatnonzero(y == 1), np.flatnonzero(y == 0)
    marks, owners = np.ones(2 * len(negatives), np.int32), np.tile(np.arange(len(negatives)), 2)
    rankings = []
    for each in outputs:
        levels, level_of_positive = np.unique(each[positives, 0], return_inverse=True)
        places = np.hstack([np.searchsorted(levels, each[negatives, 0], side) for side in ("left", "right")])
        rankings.append((level_of_positive, csr_array((marks, (places, owners)), (len(levels) + 1, len(negatives)))))

    def score(counts: np.ndarray) -> np.ndarray:
        of_positives, of_negatives = counts[positives].astype(np.int64), counts[negatives]
        halves = [(of_positives * np.cumsum(firsts @ of_negatives, 0)[level]).sum(0) for level, firsts in rankings]
        pairs = of_positives.sum(0) * of_negatives.sum(0)
        return np.array(halves) / np.where(pairs, 2 * pairs, np.nan)

    return score


SCORERS = {
    "accuracy": _accuracy,
    "roc_auc": _roc_auc,
    "average_precision": _average_precision,
    "rmse": _rmse,
    "mae": _mae,
}
