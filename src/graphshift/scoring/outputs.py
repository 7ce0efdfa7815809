"""Arithmetic on a model's outputs, [graphs, outputs]: logits, of which two classes share one, or estimates."""

from collections.abc import Sequence

import numpy as np

from graphshift.scoring.labels import is_known


def log_probabilities(logits: np.ndarray) -> np.ndarray:
    """[graphs, classes]"""
    logits = logits.astype(np.float64)
    if logits.shape[1] == 1:
        logits = np.hstack([np.zeros_like(logits), logits])
    return logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)


def as_logits(log_shares: np.ndarray) -> np.ndarray:
    """From [graphs, classes], which need not be normalised."""
    return np.diff(log_shares, axis=1) if log_shares.shape[1] == 2 else log_shares


def blend(outputs: Sequence[np.ndarray], weights: Sequence[float], is_regression: bool) -> np.ndarray:
    """The weighted mean of probabilities, as logits, or of estimates. The weights sum to 1."""
    weighted = zip(weights, outputs, strict=True)
    if is_regression:
        return np.sum([weight * each for weight, each in weighted], axis=0)
    return as_logits(np.logaddexp.reduce([np.log(weight) + log_probabilities(each) for weight, each in weighted]))


def blend_outputs(
    outputs: Sequence[np.ndarray], weights: Sequence[float], is_regression: bool, has_endpoints: bool
) -> np.ndarray:
    """Each end point's logit stands alone, whereas those of several classes belong together."""
    apart = [each.reshape(-1, 1) if has_endpoints else each for each in outputs]
    return blend(apart, weights, is_regression).reshape(outputs[0].shape)


def mean_spread(spreads: Sequence[np.ndarray | None]) -> np.ndarray | None:
    """Of an ensemble: the mean over the members that have one."""
    known = [each for each in spreads if each is not None]
    return np.mean(known, axis=0) if known else None


def losses(y: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    """Cross-entropy, or where `y` holds floats the squared error: [graphs]."""
    if y.dtype.kind == "f":
        return (outputs[:, 0] - y) ** 2
    return -log_probabilities(outputs)[np.arange(len(y)), y]


def mean_loss(y: np.ndarray, outputs: np.ndarray) -> float:
    """Over the graphs, or with several end points over the known cells."""
    if y.ndim == 2:
        y, outputs = y[known := is_known(y)], outputs[known, None]
    return float(losses(y, outputs).mean())
