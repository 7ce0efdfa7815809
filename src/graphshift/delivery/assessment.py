"""What the test split says of a choice that is already made: its calibration, and its error by novelty."""

from typing import Any

import numpy as np
from scipy import stats

from graphshift.delivery.calibration import Calibration
from graphshift.scoring.outputs import log_probabilities, losses

BANDS = 3


def assess(
    outputs: list[np.ndarray], y: np.ndarray, novelty: np.ndarray, calibration: Calibration | None
) -> dict[str, Any]:
    """`outputs` holds each seed's test outputs. A graph's error is its mean over the seeds."""
    found: dict[str, Any] = {}
    if calibration:
        calibrated = [calibration.apply(each) for each in outputs]
        found["log_loss"] = {"raw": _mean_loss(y, outputs), "calibrated": _mean_loss(y, calibrated)}
        errors = np.mean([log_probabilities(each).argmax(1) != y for each in calibrated], axis=0)
    else:
        errors = np.mean([np.abs(each[:, 0] - y) for each in outputs], axis=0)
    # Cut at values and not at places, so that graphs of equal novelty share a band.
    band = np.searchsorted(np.quantile(novelty, np.arange(1, BANDS) / BANDS), novelty)
    found["bands"] = [
        {
            "low": novelty[rows].min(),
            "high": novelty[rows].max(),
            "graphs": int(rows.sum()),
            "error": errors[rows].mean(),
        }
        for rows in (band == number for number in np.unique(band))
    ]
    if np.ptp(novelty) and np.ptp(errors) and len(y) > 2:
        trend = stats.spearmanr(novelty, errors)
        found["trend"] = {"correlation": float(trend.statistic), "p": float(trend.pvalue)}
    return found


def _mean_loss(y: np.ndarray, outputs: list[np.ndarray]) -> float:
    return float(np.mean([losses(y, each) for each in outputs]))
