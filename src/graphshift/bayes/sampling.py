"""What every sampler shares: seeding, and a few draws.

Compiled functions take a `numpy.random.Generator`, so a fit touches no global random state.
"""

import numpy as np

from graphshift.compiling import compiled

Seed = int | np.random.Generator | np.random.RandomState | None


def generator(random_state: Seed) -> np.random.Generator:
    """A generator from anything that scikit-learn takes as `random_state`, or from a generator."""
    if isinstance(random_state, np.random.RandomState):
        return np.random.default_rng(random_state.randint(2**31, size=4))
    return np.random.default_rng(random_state)


@compiled
def draw_index(weights: np.ndarray, rng: np.random.Generator) -> int:
    """k with probability weights[k] / sum(weights). Never one of weight zero."""
    total = 0.0
    for weight in weights:
        total += weight
    remaining = rng.random() * total
    chosen = 0
    for index in range(len(weights)):
        if weights[index] > 0:
            chosen = index
            remaining -= weights[index]
            if remaining < 0:
                break
    return chosen


@compiled
def draw_index_from_logs(log_weights: np.ndarray, rng: np.random.Generator) -> int:
    """k with probability proportional to exp(log_weights[k]). Overwrites its argument."""
    largest = -np.inf
    for value in log_weights:
        largest = max(largest, value)
    for index in range(len(log_weights)):
        log_weights[index] = np.exp(log_weights[index] - largest)
    return draw_index(log_weights, rng)


def resample_concentration(
    concentration: float,
    customers: int | np.ndarray,
    tables: int,
    prior: tuple[float, float],
    rng: np.random.Generator,
) -> float:
    """One Gibbs step on the concentration a that one restaurant has, or several share (Teh et al., 2006).

    `customers` n_j is [restaurants], `tables` m their total, and `prior` a Gamma's shape and rate. The target is
    p(a) a^m prod_j Gamma(a) / Gamma(a + n_j). Given w_j ~ Beta(a + 1, n_j) and s_j ~ Bernoulli(n_j / (n_j + a)),
    that is Gamma(shape + m - sum_j s_j, rate - sum_j log w_j).
    """
    sizes = np.atleast_1d(customers)
    sizes = sizes[sizes > 0]
    shape = prior[0] + tables - (rng.random(len(sizes)) * (sizes + concentration) < sizes).sum()
    rate = prior[1] - np.log(rng.beta(concentration + 1, sizes)).sum()
    return max(float(rng.gamma(shape, 1 / rate)), 1e-100)  # a small shape can underflow to zero
