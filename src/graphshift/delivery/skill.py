"""Whether a model beats a constant prediction, and how well it picks out the best graphs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from graphshift.scoring.bootstrap import bootstrap
from graphshift.scoring.metrics import METRICS
from graphshift.scoring.outputs import as_logits

TOP_SHARES = (0.01, 0.1)
HIGH_SHARE = 0.1  # of a regression's values, which count as hits
FEWEST_GROUPS = 5  # to resample; with fewer, single graphs are


@dataclass(frozen=True)
class Skill:
    score: float
    low: float  # the 95% interval covers the draw of the graphs
    high: float
    baseline: float
    is_better: bool
    is_clearly_better: bool  # by a one-sided test at 5%


def constant_outputs(trained_on: np.ndarray, classes: int) -> np.ndarray:
    """[1, outputs]: the mean amount, or the shares of the classes."""
    if not classes:
        return np.array([[trained_on.mean()]])
    return as_logits(np.log(np.bincount(trained_on, minlength=classes)[None] + 0.5))


def skill_of(
    name: str, y: np.ndarray, outputs: Sequence[np.ndarray], constant: np.ndarray, groups: np.ndarray
) -> Skill | None:
    """`outputs` holds each seed's. None where the metric is undefined."""
    metric, plain = METRICS[name], constant.repeat(len(y), axis=0)
    if math.isnan(score := float(np.mean([metric.compute(y, each) for each in outputs]))):
        return None
    groups = np.unique(groups, return_inverse=True)[1]
    groups = groups if groups.max() + 1 >= FEWEST_GROUPS else np.arange(len(y))
    resampled = bootstrap(name, y, {"model": outputs, "constant": [plain]}, groups)
    baseline, error = metric.compute(y, plain), resampled.draw("model", minus="constant").sd
    if name == "roc_auc":  # a perfect ranking of a few graphs does not vary when resampled, though chance can give it
        error = max(error, math.sqrt((len(y) + 1) / (12 * y.sum() * (len(y) - y.sum()))))
    gain, margin = metric.merit(score - baseline), stats.t.ppf(0.975, resampled.freedom) * resampled.draw("model").sd
    high = min(score + margin, 1.0) if metric.higher_is_better else score + margin
    is_clear = len(y) > 2 and gain > stats.t.ppf(0.95, resampled.freedom) * error
    return Skill(score, float(max(score - margin, 0)), float(high), baseline, bool(gain > 0), bool(is_clear))


def enrichment(y: np.ndarray, outputs: Sequence[np.ndarray]) -> list[dict[str, Any]]:
    """How many times as common hits are among the top predictions as among all. Hits are positives, or high values."""
    is_hit = y >= np.quantile(y, 1 - HIGH_SHARE) if y.dtype.kind == "f" else y == 1
    found = []
    for share in TOP_SHARES if is_hit.any() else ():
        count = max(1, round(share * len(y)))
        hits = float(np.mean([_hits_among_top(is_hit, each[:, 0], count) for each in outputs]))
        factors = {"factor": hits / count / is_hit.mean(), "most": min(1, is_hit.sum() / count) / is_hit.mean()}
        found.append({"share": share, "graphs": count, "hits": hits, **factors})
    return found


def _hits_among_top(is_hit: np.ndarray, scores: np.ndarray, count: int) -> float:
    """Graphs that tie for the last places share them."""
    least = np.sort(scores)[-count]
    return float(is_hit[scores > least].sum() + (count - (scores > least).sum()) * is_hit[scores == least].mean())
