"""A fitted mixture's predictive density, as plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln, logsumexp

from graphshift.bayes.checks import BadInput, finite_points

ROWS_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class PredictiveDensity:
    """p(x) = sum_k w_k Student(x; mean_k, (W_k^T W_k)^-1, degrees_k).

    `PredictiveDensity(**density.arrays())` is the same density, so a file of arrays can hold it.
    """

    log_weights: np.ndarray  # [components]
    means: np.ndarray  # [components, features]
    whitening: np.ndarray  # W, lower triangular: [components, features, features]
    degrees: np.ndarray  # of freedom, [components]

    def arrays(self) -> dict[str, np.ndarray]:
        """Its four arrays, by name."""
        return dict(vars(self))

    def score_samples(self, X: ArrayLike) -> np.ndarray:
        """log p(x) for each row of [points, features]."""
        points = finite_points(X)
        blocks = np.split(points, range(ROWS_AT_ONCE, len(points), ROWS_AT_ONCE))
        return np.concatenate([logsumexp(self.log_terms(block), axis=1) for block in blocks])

    def log_terms(self, points: np.ndarray) -> np.ndarray:
        """The logarithm of each term of the sum, [points, components]."""
        features = self.means.shape[1]
        if points.shape[1] != features:
            raise BadInput(f"X has {points.shape[1]} columns, and the mixture was fitted on {features}.")
        distances = np.empty((len(self.means), len(points)))
        for row, mean, whitening in zip(distances, self.means, self.whitening, strict=True):
            whitened = (points - mean) @ whitening.T
            np.einsum("nd,nd->n", whitened, whitened, out=row)
        power = (self.degrees + features) / 2
        constant = gammaln(power) - gammaln(self.degrees / 2) - features / 2 * np.log(np.pi * self.degrees)
        constant += np.log(self.whitening.diagonal(axis1=1, axis2=2)).sum(axis=1)
        return self.log_weights + constant - power * np.log1p(distances.T / self.degrees)


def average(densities: Sequence[PredictiveDensity]) -> PredictiveDensity:
    joined = {name: np.concatenate([vars(each)[name] for each in densities]) for name in vars(densities[0])}
    joined["log_weights"] -= np.log(len(densities))
    return PredictiveDensity(**joined)
