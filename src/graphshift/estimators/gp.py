"""A Gaussian process (Rasmussen and Williams, 2006), with the kernel of `kernel.py`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pydantic import Field

from graphshift.estimators.base import Estimate
from graphshift.estimators.kernel import COUNTED, MEASURED, Basis, Comparison, Kernel
from graphshift.estimators.least_squares import LeastSquares, descriptor_scale, scaled_descriptors
from graphshift.estimators.one_shot import further_features
from graphshift.graphs.graph_set import GraphSet
from graphshift.scoring.labels import is_known
from graphshift.tensor_files import Arrays

FEATURES = (*COUNTED, *MEASURED, "erg")
ROWS_AT_ONCE = 256
JITTER = 1e-4  # keeps the kernel of repeated landmarks invertible


@dataclass(frozen=True)
class _Solution:
    """For the outputs that were measured on the same rows."""

    outputs: np.ndarray
    rows: np.ndarray  # of the basis
    logs: np.ndarray  # of the kernel
    weights: np.ndarray  # [rows, outputs]
    whitener: np.ndarray  # the lower triangle of inv(L), for L L' = K + noise I. Classes have no spread, and need none

    @cached_property
    def square_whitener(self) -> np.ndarray:
        square = np.zeros((len(self.rows),) * 2, np.float32)
        square[np.tri(len(self.rows), dtype=bool)] = self.whitener
        return square


class GaussianProcess(LeastSquares):
    """A Gaussian process on RDKit's descriptors and four fingerprints. For molecules only.

    mean = k' inv(K + noise I) y, and variance = k(x, x) + noise - k' inv(K + noise I) k.

    Past `exact_rows`, it regresses all rows on their kernel with some landmarks (Nyström's approximation).
    """

    name = "gp"
    telltale = "basis.erg"

    class Settings(LeastSquares.Settings):
        tuning_rows: int = Field(1000, ge=2)  # the size of the sample on which the kernel's weights are chosen
        exact_rows: int = Field(5000, ge=1)  # up to this many rows, the solution is exact
        landmarks: int = Field(4000, ge=1)  # beyond that, each row is compared with only this many

    def learn(self, train: GraphSet) -> Arrays:
        y, arrays = self.targets(train)
        arrays |= descriptor_scale(train)
        features, order = _features_of(train, arrays), np.random.default_rng(self.seed).permutation(len(y))
        patterns, pattern_of = np.unique(is_known(y).T, axis=0, return_inverse=True)
        solutions = [
            self._solved(features, y, order[is_measured[order]], np.flatnonzero(pattern_of == number))
            for number, is_measured in enumerate(patterns)
        ]
        basis = np.unique(np.concatenate([each.rows for each in solutions]))
        for number, each in enumerate(solutions):
            parts = vars(each) | {"rows": np.searchsorted(basis, each.rows)}
            arrays |= {f"{number}.{name}": values for name, values in parts.items()}
        return arrays | {f"basis.{name}": values for name, values in _rows(features, basis).items()}

    def _solved(self, features: Arrays, y: np.ndarray, shuffled: np.ndarray, outputs: np.ndarray) -> _Solution:
        from scipy.linalg import cho_solve, lapack

        y, sample = y[:, outputs], _rows(features, tuning := shuffled[: self.settings.tuning_rows])
        kernel = Kernel.likeliest(Basis(sample).compare(sample), y[tuning])
        is_exact = len(shuffled) <= self.settings.exact_rows
        rows = np.sort(shuffled if is_exact else self._landmarks(shuffled, y))
        basis = Basis(chosen := _rows(features, rows))
        among = np.vstack([kernel(each) for _, each in _compared(basis, chosen)])
        lower = _cholesky(among, kernel.noise)
        if is_exact:
            weights = cho_solve((lower, True), y[rows], check_finite=False)
        else:
            weights = _nystrom(kernel, basis, _cholesky(among, JITTER), _rows(features, shuffled), y[shuffled])
        whitener = np.empty(0) if self.classes else lapack.dtrtri(lower, lower=True)[0][np.tri(len(rows), dtype=bool)]
        return _Solution(outputs, rows, kernel.logs, weights, whitener.astype(np.float32))

    def _landmarks(self, shuffled: np.ndarray, y: np.ndarray) -> np.ndarray:
        """At random, but from each class alike while it lasts: a plain sample would hold few of a rare one."""
        turn = np.arange(len(shuffled))
        if self.classes:
            labels = np.unique(y[shuffled], axis=0, return_inverse=True)[1]
            for label in np.unique(labels):
                turn[labels == label] = np.arange(np.count_nonzero(labels == label))
        return shuffled[np.argsort(turn, kind="stable")[: self.settings.landmarks]]

    def predict(self, graphs: GraphSet) -> np.ndarray:
        return self.estimate(graphs).outputs

    def estimate(self, graphs: GraphSet) -> Estimate:
        means, variances = np.zeros((2, len(graphs), len(self.arrays["target.sd"])))
        for rows, compared in _compared(self._basis, _features_of(graphs, self.arrays)):
            for each in self._solutions:
                k = (kernel := Kernel(each.logs))(compared.among(each.rows))
                means[rows, each.outputs] = k @ each.weights
                if not self.classes:
                    explained = np.square(k.astype(np.float32) @ each.square_whitener.T).sum(1, keepdims=True)
                    variances[rows, each.outputs] = (kernel.own - explained).clip(0) + kernel.noise
        return Estimate(self.outputs(means), None if self.classes else np.sqrt(variances) * self.arrays["target.sd"])

    def parameter_count(self) -> int:
        return sum(each.weights.size + each.logs.size for each in self._solutions)

    @cached_property
    def _basis(self) -> Basis:
        return Basis({name: self.arrays[f"basis.{name}"] for name in FEATURES})

    @cached_property
    def _solutions(self) -> list[_Solution]:
        count, fields = sum(name.endswith(".logs") for name in self.arrays), _Solution.__dataclass_fields__
        return [_Solution(*(self.arrays[f"{number}.{field}"] for field in fields)) for number in range(count)]


def _nystrom(kernel: Kernel, landmarks: Basis, lower: np.ndarray, features: Arrays, y: np.ndarray) -> np.ndarray:
    """Ridge regression on z = inv(L) k. The kernel's variance that z leaves unexplained counts as noise."""
    from scipy.linalg import blas, cho_solve, solve_triangular

    gram, moments = np.zeros(lower.shape, order="F"), np.zeros((len(lower), y.shape[1]))
    for rows, compared in _compared(landmarks, features):
        k = kernel(compared)
        gram = blas.dsyrk(1.0, k.T, 1.0, gram, lower=True, overwrite_c=True)
        moments += k.T @ y[rows]
    gram += np.tril(gram, -1).T
    for _ in range(2):
        gram = solve_triangular(lower, gram.T, lower=True, check_finite=False)
    noise = kernel.noise + max(kernel.own - np.trace(gram) / len(y), 0)
    solved = cho_solve((_cholesky(gram, noise), True), solve_triangular(lower, moments, lower=True))
    return solve_triangular(lower, solved, lower=True, trans="T")


def _cholesky(matrix: np.ndarray, ridge: float) -> np.ndarray:
    from scipy.linalg import cholesky

    raised = matrix.copy(order="F")
    raised[np.diag_indices(len(raised))] += ridge
    return cholesky(raised, lower=True, overwrite_a=True, check_finite=False)


def _features_of(graphs: GraphSet, scale: Arrays) -> Arrays:
    notes = {name: graphs.note(name) for name in (*COUNTED, "erg")}
    return notes | {"descriptors": scaled_descriptors(graphs, scale), "further": further_features(graphs)}


def _rows(features: Arrays, rows: np.ndarray | slice) -> Arrays:
    return {name: values[rows] for name, values in features.items()}


def _compared(basis: Basis, features: Arrays) -> Iterator[tuple[slice, Comparison]]:
    for start in range(0, len(features["erg"]), ROWS_AT_ONCE):
        yield (rows := slice(start, start + ROWS_AT_ONCE)), basis.compare(_rows(features, rows))
