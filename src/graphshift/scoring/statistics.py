"""Estimates and tests over seeds. scipy.special serves, as importing scipy.stats would slow every report."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import TypeVar

from scipy.special import stdtr, stdtrit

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


def difference(a: Estimate, b: Estimate) -> Difference:
    """Welch's test: t = (mean_a - mean_b) / sqrt(u + v), with u = sd_a^2 / n_a and v = sd_b^2 / n_b.

    For equal n there are (n - 1) (u + v)^2 / (u^2 + v^2) degrees of freedom. For unequal n, Welch's formula calls equal
    methods different too often (2 seeds against 10: over twice the level), so its lower bound min(n) - 1 is used.
    Without any spread t is undefined, and p is that of the exact permutation test, 2 / C(n_a + n_b, n_a).
    """
    value = a.mean - b.mean
    if a.sd is None or b.sd is None:
        return Difference(value)
    u, v = a.sd**2 / a.n, b.sd**2 / b.n
    if u + v == 0:
        return Difference(value, p=2 / math.comb(a.n + b.n, a.n) if round(value, TIE_DIGITS) else 1.0)
    freedom = (a.n - 1) * (u + v) ** 2 / (u**2 + v**2) if a.n == b.n else min(a.n, b.n) - 1
    error = math.sqrt(u + v)
    return Difference(value, _interval(value, error, freedom), float(2 * stdtr(freedom, -abs(value) / error)))


def with_holm(family: Mapping[K, Difference]) -> dict[K, Difference]:
    """Holm's correction over the m testable members: the i-th smallest p becomes max over j <= i of (m - j + 1) p_j."""
    ascending = sorted(((d.p, key) for key, d in family.items() if d.p is not None), key=lambda pair: pair[0])
    corrected, highest = dict(family), 0.0
    for place, (p, key) in enumerate(ascending):
        highest = max(highest, min(1.0, (len(ascending) - place) * p))
        corrected[key] = replace(family[key], p_holm=highest)
    return corrected


def against_reference(estimates: Mapping[str, Estimate], reference: str) -> dict[str, Difference]:
    if reference not in estimates:
        return {}
    return with_holm({name: difference(e, estimates[reference]) for name, e in estimates.items() if name != reference})


def leaders(estimates: Mapping[str, Estimate], higher_is_better: bool) -> list[str]:
    """The best mean, then those that no test tells from it. Empty if the best cannot be tested against any other.

    The best is picked after looking, so any pair could have been the one tested: the correction is over all pairs.
    """
    rank = ranks({name: e.mean for name, e in estimates.items()}, higher_is_better)
    testable = sorted((name for name, e in estimates.items() if e.n > 1), key=rank.__getitem__)
    if len(testable) < 2 or rank[testable[0]] > min(rank.values()):
        return []
    pairs = with_holm({(a, b): difference(estimates[a], estimates[b]) for a, b in combinations(testable, 2)})
    best, *others = testable
    return [best, *(name for name in others if not pairs[best, name].is_significant)]


def ranks(means: Mapping[str, float], higher_is_better: bool) -> dict[str, float]:
    """1 is the best; ties share the mean of their places."""
    merits = [round(mean if higher_is_better else -mean, TIE_DIGITS) for mean in means.values()]
    return {
        name: sum(other > merit for other in merits) + (1 + merits.count(merit)) / 2
        for name, merit in zip(means, merits, strict=True)
    }


def _interval(centre: float, error: float, freedom: float) -> Interval:
    half = float(stdtrit(freedom, 1 - ALPHA / 2)) * error
    return centre - half, centre + half
