"""Which candidate is delivered. Only validation predictions are read."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from graphshift.scoring.labels import one_label
from graphshift.scoring.metrics import Metric

RESAMPLES = 200


@dataclass(frozen=True)
class Choice:
    winner: str
    reason: str
    scores: dict[str, float]  # each candidate's mean


def choose_winner(
    outputs: Mapping[str, list[np.ndarray]],
    y: np.ndarray,
    metric: Metric,
    ensemble: str | None,
    kind: str = "validation",
) -> Choice:
    """`outputs` holds each candidate's validation outputs, seed by seed. The best mean score wins.

    But the best of several is partly the luckiest, and a network's epoch was itself picked on these graphs. So an
    ensemble, which depends least on luck, yields only to a lead of more than one standard error.
    """

    def merit(name: str, rows: np.ndarray | slice = slice(None)) -> float:
        return float(np.mean([metric.merit(metric.compute(y[rows], each[rows])) for each in outputs[name]]))

    leader, scores = max(outputs, key=merit), {name: metric.merit(merit(name)) for name in outputs}
    if ensemble is None or leader == ensemble:
        return Choice(leader, f"it has the best mean {kind} {metric.title}", scores)
    lead = merit(leader) - merit(ensemble)
    error = float(np.nanstd([merit(leader, rows) - merit(ensemble, rows) for rows in _resamples(one_label(y))], ddof=1))
    figures = f"by {lead:.4f} in {kind} {metric.title}, with a standard error of {error:.4f}"
    if lead > error:
        return Choice(leader, f"it leads the ensemble {figures}", scores)
    return Choice(ensemble, f"{leader} leads it only {figures}", scores)


def _resamples(y: np.ndarray) -> np.ndarray:
    """[RESAMPLES, graphs]: a bootstrap within each class, so that every resample can be scored."""
    rng = np.random.default_rng(0)
    strata = [np.arange(len(y))] if y.dtype.kind == "f" else [np.flatnonzero(y == label) for label in np.unique(y)]
    return np.hstack([rng.choice(rows, (RESAMPLES, len(rows))) for rows in strata])
