"""Finite models at each size, against one that infers its size: their rows, summary and plot."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from graphshift.report.plotting import COLOURS, INK, MARKERS, legend_above


def held_out(
    log_likelihoods: Callable[[Any], np.ndarray], val: tuple[Any, int], test: tuple[Any, int]
) -> dict[str, float]:
    """`val` and `test` are each some data and its number of tokens. Log likelihoods are in nats a token."""
    on_val, on_test = (float(log_likelihoods(data).sum() / tokens) for data, tokens in (val, test))
    return {"val_log_likelihood": on_val, "test_log_likelihood": on_test, "test_perplexity": float(np.exp(-on_test))}


def at_best_size(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows of the size whose mean on validation data is best."""
    return rows[rows["size"] == rows.groupby("size")["val_log_likelihood"].mean().idxmax()]


def summarise_sizes(scores: pd.DataFrame, column: str, inferred: Sequence[str]) -> dict[str, float]:
    """Each model's mean of `column` and its size. `inferred` names the models that were not told one."""
    summary: dict[str, float] = {}
    for model, rows in scores.groupby("model", sort=False):
        chosen = rows if model in inferred else at_best_size(rows)
        summary |= {f"{model}/{name}": float(chosen[name].mean()) for name in (column, "size")}
    return summary


def draw_sizes(axes: Axes, scores: pd.DataFrame, column: str, inferred: Sequence[str], legend: bool = True) -> None:
    """Means with one standard error. A model in `inferred` is a level line, with a star at its mean size."""
    handles, labels, sizes = [], [], set()
    for number, (model, rows) in enumerate(scores.groupby("model", sort=False)):
        labels.append(model)
        if model in inferred:
            mean, error, line = rows[column].mean(), rows[column].sem(), ("-", ":")[inferred.index(model)]
            handles.append(axes.axhline(mean, color=INK, lw=1.2, ls=line))
            if model == inferred[0]:
                axes.axhspan(mean - np.nan_to_num(error), mean + np.nan_to_num(error), color=INK, alpha=0.12, lw=0)
                axes.plot(rows["size"].mean(), mean, "*", color=INK, ms=9)
        else:
            by_size = rows.groupby("size")[column].agg(["mean", "sem"]).fillna(0)
            look: dict[str, Any] = {"color": COLOURS[number], "marker": MARKERS[number], "ms": 4, "lw": 1.2}
            handles.append(axes.errorbar(by_size.index, by_size["mean"], by_size["sem"], **look).lines[0])
            sizes |= set(by_size.index)
    axes.set_xscale("log")
    axes.set_xticks(sorted(sizes), [f"{size:g}" for size in sorted(sizes)])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.grid(axis="y")
    if legend:
        legend_above(axes, handles, labels)
