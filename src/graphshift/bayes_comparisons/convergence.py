"""How long each way to infer a Dirichlet process mixture takes, after Blei and Jordan (2006)."""

import time
import warnings
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator, StrMethodFormatter
from sklearn.exceptions import ConvergenceWarning

from graphshift.bayes.dirichlet_process import chinese_restaurant
from graphshift.bayes.mixture import DirichletProcessMixture
from graphshift.bayes_comparisons.base import Comparison, Tables
from graphshift.report.plotting import COLOURS, MARKERS, new_figure

METHODS = ("urn", "gibbs", "collapsed", "variational")
NEIGHBOUR_CORRELATION = 0.5
SPREAD_OF_MEANS = 8.0  # their root mean square distance from the origin, whatever the dimension


class Convergence(Comparison):
    """A sampler's trace and a variational bound do not compare, so one held-out score judges all four methods."""

    name = "convergence"
    title = "Time to converge, by inference method"

    class Settings(Comparison.Settings):
        dimensions: tuple[int, ...] = (2, 5, 10, 20)
        points: int = 400
        data_sets: int = 5
        iterations: tuple[int, ...] = (2, 4, 8, 16, 32, 64, 128, 256)
        tolerance: float = 0.025  # nats for each held-out point and dimension

    settings: Settings

    def caption(self) -> str:
        settings = self.settings
        return (
            f"{settings.data_sets} data sets of {settings.points} points for each dimension, drawn from a Dirichlet "
            f"process mixture. Each method is fitted afresh with {settings.iterations[0]} to {settings.iterations[-1]} "
            f"iterations. Above: the median CPU time of its shortest fit that comes within {settings.tolerance} nats "
            "a held-out coordinate of the best fit by any method. Where no fit does, the longest counts; a hollow "
            "mark says that most did not, so the time is a lower bound. Below: how far its longest fit falls short."
        )

    def measure(self, downloads: Path) -> Tables:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # most of these fits are cut short on purpose
            fits = pd.DataFrame(self._fits())
        return {"fits": fits, "times": times_to_converge(fits, self.settings.tolerance)}

    def _fits(self) -> Iterator[dict[str, Any]]:
        settings = self.settings
        for dimension, seed in product(settings.dimensions, range(settings.data_sets)):
            train, held_out = np.split(_draw_points(2 * settings.points, dimension, seed), 2)
            for method in METHODS:
                DirichletProcessMixture(method, max_iter=2).fit(train)  # so that no timed fit compiles
                for iterations in settings.iterations:
                    started = time.process_time()
                    model = DirichletProcessMixture(method, max_iter=iterations, random_state=seed).fit(train)
                    cost = {"iterations": iterations, "cpu_seconds": time.process_time() - started}
                    found = {"log_likelihood": model.score(held_out), "clusters": model.n_clusters_}
                    yield {"method": method, "dimension": dimension, "seed": seed, **cost, **found}

    def summarise(self, tables: Tables) -> dict[str, float]:
        summary: dict[str, float] = {}
        for method, rows in tables["times"].groupby("method", sort=False):
            summary[f"{method}/share_converged"] = rows["converged"].mean()
            summary[f"{method}/median_cpu_seconds"] = rows["cpu_seconds"].median()
        return summary

    def draw(self, tables: Tables) -> Figure:
        figure = new_figure(self.title, 4.8)
        above, below = figure.subplots(2, sharex=True, height_ratios=[3, 2])
        handles = []
        for number, (_, rows) in enumerate(tables["times"].groupby("method", sort=False)):
            look: dict[str, Any] = {"color": COLOURS[number], "marker": MARKERS[number], "lw": 1.2}
            by_dimension = rows.groupby("dimension")
            medians, shortfalls = by_dimension["cpu_seconds"].median(), by_dimension["last_shortfall"].mean()
            handles += above.plot(medians, ms=5, **look)
            above.plot(medians[by_dimension["converged"].mean() <= 0.5], ls="", ms=5, mfc="white", **look)
            below.plot(shortfalls, ms=5, **look)
        above.set(yscale="log", ylabel="CPU seconds to converge")
        above.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        above.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        above.yaxis.set_minor_locator(NullLocator())
        below.set(xscale="log", xlabel="Dimension", ylabel="Mean shortfall (nats)")
        below.set_xticks(self.settings.dimensions, map(str, self.settings.dimensions))
        below.xaxis.set_minor_locator(NullLocator())
        for axes in (above, below):
            axes.grid(axis="y")
        above.legend(handles, METHODS, loc="lower left", bbox_to_anchor=(0, 1), ncols=4, borderaxespad=0.1)
        return figure


def times_to_converge(fits: pd.DataFrame, tolerance: float) -> pd.DataFrame:
    """A row for each method and data set: its first fit within `tolerance` of the best, or else its last."""
    best = fits.groupby(["dimension", "seed"])["log_likelihood"].transform("max")
    judged, rows = fits.assign(shortfall=(best - fits["log_likelihood"]) / fits["dimension"]), []
    for (method, dimension, seed), runs in judged.groupby(["method", "dimension", "seed"], sort=False):
        close = runs[runs["shortfall"] <= tolerance]
        chosen = close.iloc[0] if len(close) else runs.iloc[-1]
        rows.append((method, dimension, seed, len(close) > 0, chosen["cpu_seconds"], runs["shortfall"].iloc[-1]))
    return pd.DataFrame(rows, columns=["method", "dimension", "seed", "converged", "cpu_seconds", "last_shortfall"])


def _draw_points(points: int, dimension: int, seed: int) -> np.ndarray:
    """Clusters from a Chinese restaurant, each with the covariance of a first-order autoregression."""
    rng = np.random.default_rng([dimension, seed])
    tables = rng.permutation(chinese_restaurant(points, 1.0, rng))
    means = rng.normal(0, SPREAD_OF_MEANS / np.sqrt(dimension), (tables.max() + 1, dimension))
    lags = np.abs(np.subtract.outer(np.arange(dimension), np.arange(dimension)))
    return means[tables] + rng.multivariate_normal(
        np.zeros(dimension), NEIGHBOUR_CORRELATION**lags, points, method="cholesky"
    )
