"""Estimates and tests that cover the seeds and, where it is known, the draw of the test set.

scipy.special serves, as importing scipy.stats would slow every report.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import TypeVar

from scipy.special import expit, logit, stdtr, stdtrit

ALPHA = 0.05
TIE_DIGITS = 12  # means that agree this far differ by rounding alone

Interval = tuple[float, float]
K = TypeVar("K")


@dataclass(frozen=True)
class Estimate:
    n: int
    mean: float
    sd: float | None  # with n - 1 in the denominator; none from one seed

    @property
    def interval(self) -> Interval | None:
        """Student's: mean +- t(n - 1) sd / sqrt(n). Seeds that all agree give no estimate of its width."""
        return _interval(self.mean, self.sd / math.sqrt(self.n), self.n - 1) if self.sd else None


@dataclass(frozen=True)
class Draw:
    """How much a figure would vary if the same trained models met another test set."""

    sd: float
    freedom: float


Draws = Callable[[str, str], Draw]  # that of one method's mean minus another's


@dataclass(frozen=True)
class Difference:
    """One mean minus another."""

    value: float
    interval: Interval | None = None  # for this comparison alone
    p: float | None = None  # two-sided; none if either side has one seed
    p_holm: float | None = None

    @property
    def is_significant(self) -> bool:
        return self.p_holm is not None and self.p_holm < ALPHA


def estimate(values: Sequence[float]) -> Estimate | None:
    if not values:
        return None
    n = len(values)
    if min(values) == max(values):  # exactly, where a sum would leave a spread of 1e-17
        return Estimate(n, values[0], 0.0 if n > 1 else None)
    mean = math.fsum(values) / n
    return Estimate(n, mean, math.sqrt(math.fsum((value - mean) ** 2 for value in values) / (n - 1)))


def full_interval(score: Estimate, draw: Draw, is_fraction: bool) -> Interval | None:
    """Over the seeds and the test set: the squared standard error is sd^2 / n + draw.sd^2.

    The interval is symmetric in the logit of a fraction, and in the logarithm of an error. That keeps it within range,
    and follows the skew of a score near its limit, where a symmetric interval misses too often.
    """
    if score.sd is None or not (score.sd or draw.sd):
        return None
    error, freedom = _with_draw(score.sd**2 / score.n, score.n - 1, draw)
    if is_fraction:
        low, high = expit(_interval(logit(score.mean), error / (score.mean * (1 - score.mean)), freedom))
        return float(low), float(high)
    low, high = _interval(math.log(score.mean), error / score.mean, freedom)
    return math.exp(low), math.exp(high)


def difference(a: Estimate, b: Estimate, draw: Draw | None = None) -> Difference:
    """Welch's test: t = (mean_a - mean_b) / sqrt(u + v), with u = sd_a^2 / n_a and v = sd_b^2 / n_b.

    A `draw` adds its variance under the root.

    For equal n there are (n - 1) (u + v)^2 / (u^2 + v^2) degrees of freedom. For unequal n, Welch's formula calls equal
    methods different too often (2 seeds against 10: over twice the level), so its lower bound min(n) - 1 is used.
    Without any spread t is undefined, and p is that of the exact permutation test, 2 / C(n_a + n_b, n_a).
    """
    value = a.mean - b.mean
    if a.sd is None or b.sd is None:
        return Difference(value)
    u, v = a.sd**2 / a.n, b.sd**2 / b.n
    if u + v == 0 and not (draw and draw.sd):
        return Difference(value, p=2 / math.comb(a.n + b.n, a.n) if round(value, TIE_DIGITS) else 1.0)
    freedom = (a.n - 1) * (u + v) ** 2 / (u**2 + v**2) if a.n == b.n and u + v else min(a.n, b.n) - 1
    error, freedom = _with_draw(u + v, freedom, draw) if draw else (math.sqrt(u + v), freedom)
    return Difference(value, _interval(value, error, freedom), float(2 * stdtr(freedom, -abs(value) / error)))


def with_holm(family: Mapping[K, Difference]) -> dict[K, Difference]:
    """Holm's correction over the m testable members: the i-th smallest p becomes max over j <= i of (m - j + 1) p_j."""
    ascending = sorted(((d.p, key) for key, d in family.items() if d.p is not None), key=lambda pair: pair[0])
    corrected, highest = dict(family), 0.0
    for place, (p, key) in enumerate(ascending):
        highest = max(highest, min(1.0, (len(ascending) - place) * p))
        corrected[key] = replace(family[key], p_holm=highest)
    return corrected


def against_reference(
    estimates: Mapping[str, Estimate], reference: str, draws: Draws | None = None
) -> dict[str, Difference]:
    if reference not in estimates:
        return {}
    return with_holm({name: _between(estimates, name, reference, draws) for name in estimates if name != reference})


def leaders(estimates: Mapping[str, Estimate], higher_is_better: bool, draws: Draws | None = None) -> list[str]:
    """The best mean, then those that no test tells from it. Empty if the best cannot be tested against any other.

    The best is picked after looking, so any pair could have been the one tested: the correction is over all pairs.
    """
    rank = ranks({name: e.mean for name, e in estimates.items()}, higher_is_better)
    testable = sorted((name for name, e in estimates.items() if e.n > 1), key=rank.__getitem__)
    if len(testable) < 2 or rank[testable[0]] > min(rank.values()):
        return []
    pairs = with_holm({(a, b): _between(estimates, a, b, draws) for a, b in combinations(testable, 2)})
    best, *others = testable
    return [best, *(name for name in others if not pairs[best, name].is_significant)]


def ranks(means: Mapping[str, float], higher_is_better: bool) -> dict[str, float]:
    """1 is the best; ties share the mean of their places."""
    merits = [round(mean if higher_is_better else -mean, TIE_DIGITS) for mean in means.values()]
    return {
        name: sum(other > merit for other in merits) + (1 + merits.count(merit)) / 2
        for name, merit in zip(means, merits, strict=True)
    }


def within(interval: Interval | None, lowest: float, highest: float) -> Interval | None:
    """Cutting off impossible values loses no coverage."""
    return (max(interval[0], lowest), min(interval[1], highest)) if interval else None


def _between(estimates: Mapping[str, Estimate], a: str, b: str, draws: Draws | None) -> Difference:
    return difference(estimates[a], estimates[b], draws(a, b) if draws else None)


def _with_draw(variance: float, freedom: float, draw: Draw) -> tuple[float, float]:
    """The standard error of both, and Satterthwaite's degrees of freedom: (v + w)^2 / (v^2 / f_v + w^2 / f_w)."""
    total = variance + draw.sd**2
    return math.sqrt(total), 1 / ((variance / total) ** 2 / freedom + (draw.sd**2 / total) ** 2 / draw.freedom)


def _interval(centre: float, error: float, freedom: float) -> Interval:
    half = float(stdtrit(freedom, 1 - ALPHA / 2)) * error
    return centre - half, centre + half
