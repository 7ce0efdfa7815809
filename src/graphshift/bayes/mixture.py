"""The Dirichlet process mixture of Gaussians, as a scikit-learn estimator."""

import time
import warnings
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln, softmax
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from graphshift.bayes.checks import BadInput, finite_points, require_count, require_positive
from graphshift.bayes.density import PredictiveDensity, average
from graphshift.bayes.mixture_gibbs import Chain
from graphshift.bayes.mixture_prior import prior_for
from graphshift.bayes.mixture_variational import MeanField
from graphshift.bayes.normal_wishart import NormalWishart
from graphshift.bayes.sampling import Seed, generator, resample_concentration
from graphshift.errors import suggest

INFERENCE = ("urn", "gibbs", "collapsed", "variational")
STEPS_BETWEEN_MERGES = 3
SAMPLES_IN_DENSITY = 20
MOST_POINTS_FOR_URN = 50  # a cluster's Gaussian changes only when all its points leave, one by one


class _Fit(NamedTuple):
    objective: float
    labels: np.ndarray  # [points], into `moments`
    moments: np.ndarray
    concentration: float
    density: PredictiveDensity
    partitions: np.ndarray
    trace: list[tuple[float, int, float, float]]
    converged: bool | None


class DirichletProcessMixture(ClusterMixin, BaseEstimator):
    """Gaussian clusters with full covariances, whose number the data decides.

    G ~ DP(a, NormalInverseWishart), (mu_i, Sigma_i) ~ G, x_i ~ N(mu_i, Sigma_i). docs/mixtures.md has the details.

    Parameters
    ----------
    inference : "variational", or one of the Gibbs samplers "urn", "gibbs" and "collapsed".
    concentration : a. By default it is inferred under `concentration_prior`, a Gamma's shape and rate.
    variance_floor : added to every cluster's variances, in the data's units; one number or one a column. By default
        the variance of rounding to each column's least step: 1/12 for counts, and next to nothing for measurements.
    mean_prior, mean_precision_prior, covariance_prior, degrees_of_freedom_prior : m_0, kappa_0, Psi_0 and nu_0.
        By default the data's mean, 1/4, a quarter of each column's variance, and the number of columns plus 2.
    initial_clusters : how many the search starts from. Samplers can open more; variational inference cannot.
    max_iter : sweeps, of which the first half is burn-in; or the most variational steps.
    tol : variational inference stops when a step gains less than this for each point, and no merge helps.
    n_init : starts, of which the one with the highest objective is kept.
    n_partitions : how many of the sweeps after burn-in are kept, evenly spaced.

    Attributes
    ----------
    labels_ : [points], largest cluster first. Of a sampler, the most probable partition met after burn-in.
    n_clusters_, weights_, means_, covariances_, concentration_ : what goes with `labels_`.
    density_ : the posterior predictive density, which a sampler averages over partitions.
    partitions_ : a sampler's draws from the posterior, [n_partitions, points]; else just `labels_`.
    trace_ : for each iteration, `objective`, `clusters`, `concentration`, and the `cpu_seconds` since the start. The
        objective is log p(X, partition), or the variational bound on log p(X); plus log p(log a), if a is inferred.
    n_iter_, converged_ : the latter is None for a sampler, whose trace must tell.
    """

    def __init__(
        self,
        inference: str = "variational",
        *,
        concentration: float | None = None,
        concentration_prior: tuple[float, float] = (1.0, 1.0),
        variance_floor: ArrayLike | None = None,
        mean_prior: ArrayLike | None = None,
        mean_precision_prior: float | None = None,
        covariance_prior: ArrayLike | None = None,
        degrees_of_freedom_prior: float | None = None,
        initial_clusters: int = 20,
        max_iter: int = 500,
        tol: float = 1e-4,
        n_init: int = 1,
        n_partitions: int = 20,
        random_state: Seed = None,
    ) -> None:
        self.inference = inference
        self.concentration = concentration
        self.concentration_prior = concentration_prior
        self.variance_floor = variance_floor
        self.mean_prior = mean_prior
        self.mean_precision_prior = mean_precision_prior
        self.covariance_prior = covariance_prior
        self.degrees_of_freedom_prior = degrees_of_freedom_prior
        self.initial_clusters = initial_clusters
        self.max_iter = max_iter
        self.tol = tol
        self.n_init = n_init
        self.n_partitions = n_partitions
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """X is [points, features]."""
        self._check_parameters()
        points = self._points(X, reset=True)
        given = self.mean_prior, self.mean_precision_prior, self.covariance_prior, self.degrees_of_freedom_prior
        prior, rng = prior_for(points, *given, self.variance_floor), generator(self.random_state)
        rows, infer = prior.whiten(points), self._optimise if self.inference == "variational" else self._sample
        best = max((infer(rows, prior, rng) for _ in range(self.n_init)), key=lambda fit: fit.objective)
        if best.converged is False:
            message = f"The bound was still rising after {self.max_iter} steps. Raise `max_iter` or `tol`."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        if self.inference == "urn" and len(points) > MOST_POINTS_FOR_URN:
            message = (
                f"The sampler 'urn' hardly mixes on more than {MOST_POINTS_FOR_URN} points, and these are "
                f"{len(points)}. Set `inference` to 'collapsed' or 'variational'."
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=2)

        sizes = np.bincount(best.labels, minlength=len(best.moments))
        order = np.argsort(-sizes, kind="stable")
        self.labels_, self.n_clusters_ = np.argsort(order)[best.labels], int(np.count_nonzero(sizes))
        moments = best.moments[order[: self.n_clusters_]]
        self._clusters = prior.predictive(moments, best.concentration)
        after = prior.posterior(moments)
        roots = prior.root @ after.roots
        self.weights_, self.means_ = moments[:, 0, 0] / moments[:, 0, 0].sum(), self._clusters.means[:-1]
        self.covariances_ = roots @ roots.transpose(0, 2, 1) / after.degrees[:, None, None]  # E[Sigma^-1]^-1
        self.concentration_, self.density_ = best.concentration, best.density
        self.partitions_ = best.partitions if len(best.partitions) else self.labels_[None]
        columns = map(np.array, zip(*best.trace, strict=True))
        self.trace_ = dict(zip(("objective", "clusters", "concentration", "cpu_seconds"), columns, strict=True))
        self.n_iter_, self.converged_ = len(best.trace), best.converged
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The likeliest of the fitted clusters for each new point, [points]."""
        return self.predict_proba(X).argmax(axis=1)

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """[points, n_clusters_], given that a point joins one of the fitted clusters."""
        check_is_fitted(self)
        return softmax(self._clusters.log_terms(self._points(X))[:, :-1], axis=1)

    def score_samples(self, X: ArrayLike) -> np.ndarray:
        """The log predictive density, [points]. It allows for a new cluster, so its tails are heavy."""
        check_is_fitted(self)
        return self.density_.score_samples(self._points(X))

    def score(self, X: ArrayLike, y: Any = None) -> float:
        """The mean of `score_samples`."""
        return float(self.score_samples(X).mean())

    def _sample(self, rows: np.ndarray, prior: NormalWishart, rng: np.random.Generator) -> _Fit:
        started, concentration, burn_in = time.process_time(), self._first_concentration(), self.max_iter // 2
        chain = Chain(self.inference, rows, self._first_labels(rows, rng), prior, rng)
        kept, in_density = (_spaced(burn_in, self.max_iter, n) for n in (self.n_partitions, SAMPLES_IN_DENSITY))
        trace, partitions, densities = [], [], []
        best = -np.inf, chain.labels, chain.moments, concentration
        for sweep in range(self.max_iter):
            chain.sweep(concentration)
            sizes = chain.moments[:, 0, 0]
            if self.concentration is None:
                hyperprior = self.concentration_prior
                concentration = resample_concentration(concentration, len(rows), len(sizes), hyperprior, rng)
            objective = prior.log_evidence(chain.moments).sum() + _log_seating(sizes, concentration)
            objective += self._log_hyperprior(concentration)
            trace.append((objective, len(sizes), concentration, time.process_time() - started))
            if sweep >= burn_in and objective > best[0]:
                best = objective, chain.labels.copy(), chain.moments.copy(), concentration
            if sweep in kept:
                partitions.append(chain.labels.astype(np.int32))
            if sweep in in_density:
                densities.append(prior.predictive(chain.moments, concentration))
        return _Fit(*best, average(densities), np.array(partitions), trace, None)

    def _optimise(self, rows: np.ndarray, prior: NormalWishart, rng: np.random.Generator) -> _Fit:
        started, concentration = time.process_time(), self._first_concentration()
        field = MeanField(rows, self._first_labels(rows, rng), prior)
        trace, objective, converged = [], -np.inf, False
        for step in range(1, self.max_iter + 1):
            field.step(concentration)
            if self.concentration is None:
                concentration = field.best_concentration(concentration, self.concentration_prior)
            before, objective = objective, field.bound(concentration) + self._log_hyperprior(concentration)
            converged = objective - before < self.tol * len(rows)
            if (converged or step % STEPS_BETWEEN_MERGES == 0) and field.merge(concentration):
                objective, converged = field.bound(concentration) + self._log_hyperprior(concentration), False
            trace.append((objective, int((field.sizes > 0.5).sum()), concentration, time.process_time() - started))
            if converged:
                break
        labels, density = field.responsibilities.argmax(axis=0), prior.predictive(field.moments, concentration)
        return _Fit(objective, labels, field.moments, concentration, density, np.empty(0), trace, bool(converged))

    def _first_labels(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Too many clusters, since every method joins clusters more readily than it splits one."""
        kmeans = KMeans(min(self.initial_clusters, len(rows)), max_iter=10, random_state=int(rng.integers(2**31)))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # about repeated points
            return kmeans.fit_predict(rows)

    def _first_concentration(self) -> float:
        shape, rate = self.concentration_prior
        return float(self.concentration or shape / rate)

    def _log_hyperprior(self, concentration: float) -> float:
        if self.concentration is not None:
            return 0.0
        shape, rate = self.concentration_prior
        return float(shape * np.log(rate * concentration) - rate * concentration - gammaln(shape))

    def _points(self, X: ArrayLike, reset: bool = False) -> np.ndarray:
        points = finite_points(X)
        try:
            validate_data(self, X, reset=reset, skip_check_array=True)  # the columns' number and names
        except ValueError as error:
            raise BadInput(str(error)) from None
        return points

    def _check_parameters(self) -> None:
        if self.inference not in INFERENCE:
            raise BadInput(f"There is no inference '{self.inference}'. {suggest(self.inference, INFERENCE)}")
        for name in ("initial_clusters", "max_iter", "n_init", "n_partitions"):
            require_count(name, getattr(self, name))
        require_positive("tol", self.tol)
        if self.concentration is not None:
            require_positive("concentration", self.concentration)
        if np.shape(self.concentration_prior) != (2,):
            raise BadInput(f"`concentration_prior` is a Gamma's shape and rate, not {self.concentration_prior!r}.")
        for value in self.concentration_prior:
            require_positive("concentration_prior", value)


def _log_seating(sizes: np.ndarray, concentration: float) -> float:
    """The restaurant's probability of a partition: a^K Gamma(a) / Gamma(a + n) prod_k Gamma(n_k)."""
    normaliser = gammaln(concentration + sizes.sum()) - gammaln(concentration)
    return float(len(sizes) * np.log(concentration) + gammaln(sizes).sum() - normaliser)


def _spaced(start: int, stop: int, count: int) -> set[int]:
    """At most `count` of range(start, stop), evenly spaced back from the last."""
    return set(np.linspace(stop - 1, start, min(count, stop - start)).round().astype(int).tolist())
