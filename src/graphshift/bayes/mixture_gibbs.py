"""Three Gibbs samplers of a Dirichlet process mixture: algorithms 1 to 3 of Neal (2000).

Each reseats one point at a time: at cluster k with weight n_k f_k(z), or at a new one with weight a p(z).

    urn        The state is each point's own Gaussian, and f_k is that density. Only a new cluster draws a Gaussian.
    gibbs      The same, and each sweep also redraws every cluster's Gaussian from its posterior.
    collapsed  The Gaussians are integrated out, and f_k is the predictive density given the cluster's other points.

Points are rows [1, z], and clusters are moments, as in normal_wishart.py.
"""

import math
from typing import NamedTuple

import numpy as np

from graphshift.bayes.normal_wishart import NormalWishart
from graphshift.bayes.sampling import draw_index_from_logs
from graphshift.compiling import compiled

SPARE_SLOTS = 8

Prior = tuple[float, float, np.ndarray]  # kappa_0, nu_0 and F


class Chain:
    """Slot k holds a cluster or is empty. Its density is a function of |maps[k] @ [1, z]|^2, and of terms[k]."""

    def __init__(
        self, inference: str, rows: np.ndarray, labels: np.ndarray, prior: NormalWishart, rng: np.random.Generator
    ) -> None:
        self.inference, self.rows, self.rng = inference, rows, rng
        self.prior = prior.mean_precision, prior.degrees, prior.floor
        self.labels = labels.astype(np.int64)
        self.slots = _Slots.empty(int(labels.max()) + 1, rows.shape[1] - 1)
        self._repack()
        if inference == "urn":
            _draw_gaussians(self.slots, self.prior, rng)

    @property
    def moments(self) -> np.ndarray:
        """Of the clusters that `labels` names: [clusters, 1 + features, 1 + features]."""
        return self.slots.moments[:-SPARE_SLOTS]

    def sweep(self, concentration: float) -> None:
        if self.inference == "gibbs":
            _draw_gaussians(self.slots, self.prior, self.rng)
        reseat = _reseat_collapsed if self.inference == "collapsed" else _reseat_uncollapsed
        done = 0
        while done < len(self.rows):  # a compiled loop stops early when it runs out of slots
            done = reseat(self.rows, self.labels, done, self.slots, self.prior, concentration, self.rng)
            self._repack()

    def _repack(self) -> None:
        """Number the clusters from 0, add empty slots, and count the moments anew so that no rounding builds up."""
        is_used = np.bincount(self.labels) > 0
        used = np.flatnonzero(is_used)
        self.labels = (is_used.cumsum() - 1)[self.labels]
        slots = _Slots.empty(len(used) + SPARE_SLOTS, self.rows.shape[1] - 1)
        slots.maps[: len(used)], slots.terms[: len(used)] = self.slots.maps[used], self.slots.terms[used]
        _tally(self.rows, self.labels, slots.moments)
        self.slots = slots


class _Slots(NamedTuple):
    moments: np.ndarray  # [slots, 1 + features, 1 + features]
    maps: np.ndarray  # [-W m, W] for a lower triangular W: [slots, features, 1 + features]
    terms: np.ndarray  # the logarithm of the density's constant factor, [slots]

    @classmethod
    def empty(cls, slots: int, features: int) -> "_Slots":
        width = 1 + features
        return cls(np.zeros((slots, width, width)), np.zeros((slots, features, width)), np.zeros(slots))


@compiled
def _reseat_collapsed(
    rows: np.ndarray,
    labels: np.ndarray,
    first: int,
    slots: _Slots,
    prior: Prior,
    concentration: float,
    rng: np.random.Generator,
) -> int:
    """Reseat the points from `first` on, and return how many of all are done."""
    moments, maps, terms = slots
    log_weights = np.empty(len(terms))
    for slot in range(len(terms)):
        terms[slot] = _set_predictive(moments[slot], prior, maps[slot])
    for point in range(first, len(rows)):
        vacant = _vacancy(moments)
        if vacant < 0:
            return point
        row, old = rows[point], labels[point]
        _add(moments[old], row, -1.0)
        terms[old] = _set_predictive(moments[old], prior, maps[old])
        for slot in range(len(terms)):
            size = moments[slot, 0, 0]
            if size > 0 or slot == vacant:  # an empty slot's predictive density is the prior's
                log_density = terms[slot] + _log_kernel(_distance(maps[slot], row), size, prior)
                log_weights[slot] = math.log(size if size > 0 else concentration) + log_density
            else:
                log_weights[slot] = -np.inf
        labels[point] = new = draw_index_from_logs(log_weights, rng)
        _add(moments[new], row, 1.0)
        terms[new] = _set_predictive(moments[new], prior, maps[new])
    return len(rows)


@compiled
def _reseat_uncollapsed(
    rows: np.ndarray,
    labels: np.ndarray,
    first: int,
    slots: _Slots,
    prior: Prior,
    concentration: float,
    rng: np.random.Generator,
) -> int:
    """Reseat the points from `first` on, and return how many of all are done."""
    moments, maps, terms = slots
    log_weights, prior_map = np.empty(len(terms)), np.zeros(maps.shape[1:])
    prior_term = math.log(concentration) + _set_predictive(np.zeros(moments.shape[1:]), prior, prior_map)
    for point in range(first, len(rows)):
        vacant = _vacancy(moments)
        if vacant < 0:
            return point
        row = rows[point]
        _add(moments[labels[point]], row, -1.0)
        for slot in range(len(terms)):
            size = moments[slot, 0, 0]
            log_weights[slot] = math.log(size) + terms[slot] - _distance(maps[slot], row) / 2 if size > 0 else -np.inf
        log_weights[vacant] = prior_term + _log_kernel(_distance(prior_map, row), 0.0, prior)
        labels[point] = new = draw_index_from_logs(log_weights, rng)
        _add(moments[new], row, 1.0)
        if new == vacant:
            terms[new] = _set_gaussian(moments[new], prior, maps[new], rng)
    return len(rows)


@compiled
def _draw_gaussians(slots: _Slots, prior: Prior, rng: np.random.Generator) -> None:
    moments, maps, terms = slots
    for slot in range(len(terms)):
        if moments[slot, 0, 0] > 0:
            terms[slot] = _set_gaussian(moments[slot], prior, maps[slot], rng)


@compiled
def _set_predictive(moments: np.ndarray, prior: Prior, affine: np.ndarray) -> float:
    """The evidence with one more point, over that without. The point brings its own F, so W whitens Psi_n + F."""
    size, features = moments[0, 0], len(affine)
    precision, degrees = prior[0] + size, prior[1] + size
    without = _set_whitening(moments, prior, size, affine)
    with_floor = _set_whitening(moments, prior, size + 1, affine)
    gammas = math.lgamma((degrees + 1) / 2) - math.lgamma((degrees + 1 - features) / 2)
    volumes = degrees / 2 * without - (degrees + 1) / 2 * with_floor
    return gammas + volumes + features / 2 * math.log(precision / (precision + 1) / math.pi)


@compiled
def _log_kernel(distance: float, size: float, prior: Prior) -> float:
    precision = prior[0] + size
    return -(prior[1] + size + 1) / 2 * math.log1p(distance * precision / (precision + 1))


@compiled
def _set_gaussian(moments: np.ndarray, prior: Prior, affine: np.ndarray, rng: np.random.Generator) -> float:
    """Draw from the posterior by Bartlett's method: W = B L^-1, for a triangular B with B^T B ~ Wishart(I, nu_n)."""
    size, features, floor = moments[0, 0], len(affine), prior[2]
    _set_whitening(moments, prior, size, affine)
    term = -features / 2 * math.log(2 * math.pi)
    for i in range(features - 1, -1, -1):  # from the last row, which alone needs all the others unchanged
        diagonal = math.sqrt(2 * rng.standard_gamma((prior[1] + size - features + 1 + i) / 2))
        for column in range(i + 2):
            affine[i, column] *= diagonal
        for j in range(i):
            below = rng.standard_normal()
            for column in range(j + 2):
                affine[i, column] += below * affine[j, column]
        affine[i, 0] += rng.standard_normal() / math.sqrt(prior[0] + size)  # W mu ~ N(W m_n, I / kappa_n)
        term += math.log(affine[i, 1 + i])
        for j in range(i + 1):
            for k in range(i + 1):
                term -= affine[i, 1 + j] * floor[j, k] * affine[i, 1 + k] / 2
    return term


@compiled
def _set_whitening(moments: np.ndarray, prior: Prior, floors: float, affine: np.ndarray) -> float:
    """Write [-W m_n, W], with W = L^-1 for L L^T = Psi_n holding F `floors` times. Return log |Psi_n|."""
    features, precision, floor = len(affine), prior[0] + moments[0, 0], prior[2]
    log_determinant = 0.0
    for i in range(features):
        mean = moments[0, 1 + i] / precision
        for j in range(i + 1):  # row i of Psi_n
            affine[i, 1 + j] = moments[1 + i, 1 + j] - mean * moments[0, 1 + j] + floors * floor[i, j]
        pivot = affine[i, 1 + i] + 1
        for j in range(i - 1, -1, -1):  # row i of L, by the rows of W above
            entry = 0.0
            for k in range(j + 1):
                entry += affine[j, 1 + k] * affine[i, 1 + k]
            affine[i, 1 + j] = entry
            pivot -= entry * entry
        log_determinant += math.log(pivot)
        affine[i, 1 + i] = scale = 1 / math.sqrt(pivot)
        shift = scale * mean
        for j in range(i):  # row i of W
            entry = 0.0
            for k in range(j, i):
                entry -= affine[i, 1 + k] * affine[k, 1 + j]
            affine[i, 1 + j] = entry * scale
            shift += entry * scale * moments[0, 1 + j] / precision
        affine[i, 0] = -shift
    return log_determinant


@compiled
def _distance(affine: np.ndarray, row: np.ndarray) -> float:
    total = 0.0
    for i in range(len(affine)):
        entry = 0.0
        for j in range(i + 2):
            entry += affine[i, j] * row[j]
        total += entry * entry
    return total


@compiled
def _vacancy(moments: np.ndarray) -> int:
    for slot in range(len(moments)):
        if moments[slot, 0, 0] == 0:
            return slot
    return -1


@compiled
def _add(moments: np.ndarray, row: np.ndarray, sign: float) -> None:
    for i in range(len(row)):
        for j in range(len(row)):
            moments[i, j] += sign * row[i] * row[j]


@compiled
def _tally(rows: np.ndarray, labels: np.ndarray, moments: np.ndarray) -> None:
    for point in range(len(rows)):
        _add(moments[labels[point]], rows[point], 1.0)
