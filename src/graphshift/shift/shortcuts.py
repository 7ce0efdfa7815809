"""What a trivial predictor scores: one that knows only a graph's size, or only its mean degree.

Each is fitted to the training graphs, and also scored with its sign reversed. A split that rewards the reversed
predictor rewards a model for failing to learn what training teaches.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from graphshift.graphs.store import GraphStore
from graphshift.scoring.labels import is_known
from graphshift.scoring.metrics import Metric

SURE = 3  # standard errors


@dataclass(frozen=True)
class Shortcut:
    cue: str
    scores: dict[str, float]  # by part, with the sign that training teaches
    reversed_scores: dict[str, float]
    evidence: dict[str, float]  # by part: the rank correlation of prediction and label, in standard errors

    @property
    def parts_against(self) -> list[str]:
        """Where the cue clearly points the other way, if somewhere it clearly points as in training."""
        return [part for part, each in self.evidence.items() if each < -SURE and max(self.evidence.values()) > SURE]


def find_shortcuts(store: GraphStore, parts: Mapping[str, np.ndarray], metric: Metric) -> list[Shortcut]:
    nodes, edges = (np.diff(store[ptr]).astype(float) for ptr in ("node_ptr", "edge_ptr"))
    cues = {"size": nodes, "mean degree": edges / nodes}
    varying = ((name, cue) for name, cue in cues.items() if np.ptp(cue[parts["train"]]))
    return [score_cue(name, cue, store["y"], len(store.schema.classes), parts, metric) for name, cue in varying]


def score_cue(
    name: str, cue: np.ndarray, y: np.ndarray, classes: int, parts: Mapping[str, np.ndarray], metric: Metric
) -> Shortcut:
    """`cue` is [graphs]. Each end point gets a predictor of its own, and the evidence is their mean."""
    targets = y.reshape(len(y), -1).T
    trained = [parts["train"][is_known(target[parts["train"]])] for target in targets]

    def scores(sign: int) -> dict[str, float]:
        rule = _by_thresholds if classes else _by_a_line
        outputs = np.hstack([rule(cue, *each, classes, sign) for each in zip(targets, trained, strict=True)])
        return {part: metric.compute(y[ids], outputs[ids]) for part, ids in parts.items()}

    evidence = np.zeros(len(parts))
    for target, train in zip(targets, trained, strict=True):
        if classes:
            rising = np.argsort(_class_order(cue[train], target[train], classes))[target]
        else:
            rising = target * np.sign(_slope(cue[train], target[train]))
        known = (ids[is_known(target[ids])] for ids in parts.values())
        evidence += [_rank_evidence(cue[ids], rising[ids]) / len(targets) for ids in known]
    return Shortcut(name, scores(1), scores(-1), dict(zip(parts, evidence.tolist(), strict=True)))


def _by_thresholds(cue: np.ndarray, y: np.ndarray, train: np.ndarray, classes: int, sign: int) -> np.ndarray:
    """Logits, [graphs, outputs]. The classes take turns along the cue, each with its share of the training graphs."""
    order = _class_order(cue[train], y[train], classes)[::sign]
    shares = np.bincount(y[train], minlength=classes)[order].cumsum() / len(train)
    thresholds = np.quantile(cue[train], shares[:-1])
    if classes == 2:
        return (cue - thresholds)[:, None] * (1 if order[1] == 1 else -1)
    return np.eye(classes)[order[np.searchsorted(thresholds, cue)]]


def _by_a_line(cue: np.ndarray, y: np.ndarray, train: np.ndarray, classes: int, sign: int) -> np.ndarray:
    """Least squares, [graphs, 1]."""
    return (y[train].mean() + sign * _slope(cue[train], y[train]) * (cue - cue[train].mean()))[:, None]


def _class_order(cue: np.ndarray, y: np.ndarray, classes: int) -> np.ndarray:
    """By their mean rank in the cue."""
    return np.argsort(np.bincount(y, _ranks(cue), classes) / np.bincount(y, minlength=classes).clip(1), kind="stable")


def _slope(x: np.ndarray, y: np.ndarray) -> float:
    return float(np.cov(x, y, bias=True)[0, 1] / x.var()) if np.ptp(x) else 0.0


def _rank_evidence(x: np.ndarray, y: np.ndarray) -> float:
    """Spearman's correlation, whose standard error without any link is 1 / sqrt(n - 1)."""
    if len(x) < 2 or not (np.ptp(x) and np.ptp(y)):
        return 0.0
    return float(np.corrcoef(_ranks(x), _ranks(y))[0, 1] * np.sqrt(len(x) - 1))


def _ranks(values: np.ndarray) -> np.ndarray:
    """Ties share their mean. Importing scipy.stats for this would slow every report."""
    ordered = np.sort(values)
    return (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")) / 2
