"""How alike the Gaussian process takes two molecules to be.

k(a, b) = 1 + sum_i w_i s_i(a, b) + sum_j v_j m(d_j(a, b) / l_j)

The similarities s are sum(min) / sum(max) of three count fingerprints, and Tanimoto's of ErG. The distances d are root
mean square differences of the descriptors, and of any further features; m(r) = (1 + √3 r) exp(-√3 r) is Matérn's 3/2.
"""

from dataclasses import dataclass

import numpy as np

from graphshift.shift.similarity import Fingerprints
from graphshift.tensor_files import Arrays

COUNTED = ("ecfp", "fcfp", "pairs")
MEASURED = ("descriptors", "further")
LEAST_NOISE = 1e-3
PRIOR_SD = 2.0  # of each logarithm, around its start
STEPS = 30


@dataclass(frozen=True)
class Comparison:
    """Of some molecules with others; each array is [terms, some, others]."""

    similarities: np.ndarray
    distances: np.ndarray

    def among(self, others: np.ndarray) -> "Comparison":
        if len(others) == self.similarities.shape[2]:
            return self
        return Comparison(self.similarities[:, :, others], self.distances[:, :, others])


class Basis:
    """Molecules that others are compared with. `features` has a row for each."""

    def __init__(self, features: Arrays) -> None:
        self._fingerprints = {name: Fingerprints(features[name]) for name in COUNTED}
        measured = [name for name in MEASURED if features[name].shape[1]]
        self._vectors = {name: features[name].astype(np.float64) for name in ("erg", *measured)}
        self._squares = {name: (each**2).sum(1) for name, each in self._vectors.items()}

    def compare(self, features: Arrays) -> Comparison:
        shape = len(features["erg"]), len(self._squares["erg"])
        similarities, distances = np.empty((len(COUNTED) + 1, *shape)), np.empty((len(self._vectors) - 1, *shape))
        for term, (name, known) in enumerate(self._fingerprints.items()):
            for row, counts in enumerate(features[name]):
                similarities[term, row] = known.similarity(counts)
        for term, (name, known_vectors) in enumerate(self._vectors.items()):
            vectors = features[name].astype(np.float64)
            products, squares = vectors @ known_vectors.T, (vectors**2).sum(1)[:, None] + self._squares[name]
            if name == "erg":
                similarities[-1] = (products + 1e-12) / (squares - products + 1e-12)  # empty ones are alike
            else:
                distances[term - 1] = np.sqrt((squares - 2 * products).clip(0) / vectors.shape[1])
        return Comparison(similarities, distances)


class Kernel:
    """`logs` holds the logarithms of the noise, then of each w, of each v and of each l."""

    def __init__(self, logs: np.ndarray) -> None:
        self.logs, values = logs, np.exp(logs)
        self.noise, self._weights = LEAST_NOISE + values[0], values[1 : len(COUNTED) + 2]
        self._heights, self._lengths = np.split(values[len(COUNTED) + 2 :], 2)
        self.own = 1 + self._weights.sum() + self._heights.sum()  # k(a, a)

    def __call__(self, compared: Comparison) -> np.ndarray:
        """[some, others]"""
        values = np.tensordot(self._weights, compared.similarities, 1) + 1
        for height, length, distances in zip(self._heights, self._lengths, compared.distances, strict=True):
            r = distances * (np.sqrt(3) / length)
            values += height * (1 + r) * np.exp(-r)
        return values

    @classmethod
    def likeliest(cls, compared: Comparison, y: np.ndarray) -> "Kernel":
        """For molecules compared with themselves, whose targets are `y`, [molecules, outputs]."""
        from scipy.optimize import minimize

        measures = len(compared.distances)
        start = np.log([0.1] * (len(COUNTED) + 2) + [1.0] * measures + [3.0] * measures)

        def objective(logs: np.ndarray) -> tuple[float, np.ndarray]:
            loss, gradient = cls(logs).surprise(compared, y)
            return loss + ((logs - start) ** 2).sum() / (2 * PRIOR_SD**2), gradient + (logs - start) / PRIOR_SD**2

        bounds, options = [(-12, 7)] * len(start), {"maxiter": STEPS, "ftol": 1e-6}
        return cls(minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x)

    def surprise(self, compared: Comparison, y: np.ndarray) -> tuple[float, np.ndarray]:
        """Minus the log marginal likelihood, less its constant, and the gradient in `logs`.

        With C = K + noise I and a = inv(C) y, a change dC adds sum((outputs inv(C) - a a') * dC) / 2.
        """
        from scipy.linalg import cho_factor, cho_solve, lapack

        outputs = y.shape[1]
        lower, _ = cho_factor(self(compared) + self.noise * np.eye(len(y)), lower=True, check_finite=False)
        solved = cho_solve((lower, True), y, check_finite=False)
        inverse = np.tril(lapack.dpotri(lower, lower=True)[0])
        slopes = (outputs * (inverse + np.tril(inverse, -1).T) - solved @ solved.T) / 2
        r = compared.distances * (np.sqrt(3) / self._lengths)[:, None, None]
        decay = np.exp(-r)
        gradient = [
            [(self.noise - LEAST_NOISE) * np.trace(slopes)],
            self._weights * np.tensordot(compared.similarities, slopes),
            self._heights * np.tensordot((1 + r) * decay, slopes),
            self._heights * np.tensordot(r * r * decay, slopes),
        ]
        return (y * solved).sum() / 2 + outputs * np.log(lower.diagonal()).sum(), np.concatenate(gradient)
