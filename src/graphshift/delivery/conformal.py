"""Intervals for a regression by split conformal prediction (Lei et al., 2018): estimate ± reach * spread."""

import math
from collections.abc import Sequence

import numpy as np

COVERAGE = 0.9
FEWEST_GRAPHS = 30  # in the validation part; with fewer, the folds of a cross-validation set the reach


def spread_by_novelty(novelty: np.ndarray) -> np.ndarray:
    """For a model that has no spread of its own."""
    return np.sqrt(0.1 + novelty)


def reach_of(y: np.ndarray, estimates: Sequence[np.ndarray], spreads: Sequence[np.ndarray]) -> float:
    """The ceil(0.9 (n + 1))-th smallest of n held-out errors, each over its spread; as the mean over seeds.

    Fewer than nine errors cannot vouch for 90%, and give their largest.
    """
    rank = min(math.ceil(COVERAGE * (len(y) + 1)), len(y))
    scaled = [np.sort(np.abs(each - y) / spread) for each, spread in zip(estimates, spreads, strict=True)]
    return float(np.mean([errors[rank - 1] for errors in scaled]))
