"""What the hierarchical samplers share: their three concentrations, and draws for the levels above the data."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import gammaln

from graphshift.bayes.checks import require_positive
from graphshift.bayes.sampling import resample_concentration
from graphshift.compiling import compiled

VAGUE_PRIOR = (1.0, 0.1)  # a Gamma's shape and rate
SYMBOL_PRIOR = (1.0, 1.0)


@dataclass
class Concentration:
    value: float
    prior: tuple[float, float] | None = None  # a Gamma's shape and rate; without one, the value is fixed

    def resample(self, customers: int | np.ndarray, tables: int, rng: np.random.Generator) -> None:
        """Given the size of each restaurant that has this concentration, and their total of tables."""
        if self.prior:
            self.value = resample_concentration(self.value, customers, tables, self.prior, rng)

    def resample_per_category(self, counts: np.ndarray, rng: np.random.Generator) -> None:
        """As the e of a Dirichlet(e, ..., e) that is integrated out under each row of `counts`, [rows, categories].

        Such a row is a restaurant of concentration e * categories, with a uniform base.
        """
        if self.prior:
            categories = counts.shape[1]
            tables = draw_tables(counts[counts > 0], self.value, rng).sum()
            prior = (self.prior[0], self.prior[1] / categories)
            total = resample_concentration(self.value * categories, counts.sum(axis=1), tables, prior, rng)
            self.value = total / categories


class Concentrations(NamedTuple):
    local: Concentration  # alpha, of each G_j ~ DP(alpha, G_0)
    top: Concentration  # gamma, of G_0 ~ DP(gamma, H)
    symbol: Concentration  # eta, of H = Dirichlet(eta, ..., eta) over the vocabulary

    @classmethod
    def of(cls, model: Any) -> "Concentrations":
        """From an estimator's parameters, where None asks for inference."""

        def one(name: str, start: float, prior: tuple[float, float]) -> Concentration:
            if (value := getattr(model, name)) is None:
                return Concentration(start, prior)
            require_positive(name, value)
            return Concentration(float(value))

        return cls(
            one("concentration", 1.0, VAGUE_PRIOR),
            one("top_concentration", 1.0, VAGUE_PRIOR),
            one("symbol_prior", 0.1, SYMBOL_PRIOR),
        )

    def values(self) -> dict[str, float]:
        return {
            "concentration": self.local.value,
            "top_concentration": self.top.value,
            "symbol_prior": self.symbol.value,
        }


def draw_tables(customers: np.ndarray, concentrations: float | np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """How many tables each Chinese restaurant opens (Antoniak, 1974). `concentrations` broadcasts to `customers`."""
    tables, is_visited = np.zeros_like(customers), customers > 0
    concentrations = np.broadcast_to(concentrations, customers.shape)
    tables[is_visited] = _seat(customers[is_visited], concentrations[is_visited], rng)
    return tables


@compiled
def _seat(customers: np.ndarray, concentrations: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    tables = np.ones_like(customers)
    for restaurant, concentration in enumerate(concentrations):
        for seated in range(1, customers[restaurant]):
            tables[restaurant] += rng.random() * (seated + concentration) < concentration
    return tables


def draw_dirichlet(shapes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One draw along the last axis. Gamma(a) is Gamma(a + 1) U^(1/a), whose logarithm survives a tiny a."""
    exponents = rng.standard_exponential(shapes.shape) / np.maximum(shapes, 1e-200)
    logs = np.log(rng.standard_gamma(shapes + 1)) - exponents
    return normalised(np.exp(logs - logs.max(axis=-1, keepdims=True)))


def kept_sweeps(sweeps: int, samples: int) -> set[int]:
    """Evenly spaced over the second half of a chain, with its last sweep. The first half is burn-in."""
    return set(np.linspace(sweeps - 1, sweeps // 2, samples).round().astype(int).tolist())


def log_evidence(counts: np.ndarray, eta: float) -> float:
    """log p(symbols | their topics or states): each row of `counts`, [rows, symbols], under Dirichlet(eta, ...)."""
    total = eta * counts.shape[1]
    cells = gammaln(counts[counts > 0] + eta) - gammaln(eta)
    return float(cells.sum() - (gammaln(counts.sum(axis=1) + total) - gammaln(total)).sum())


def normalised(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(axis=-1, keepdims=True)


def by_column(lines: list[dict[str, float]]) -> dict[str, np.ndarray]:
    return {name: np.array([line[name] for line in lines]) for name in lines[0]}
