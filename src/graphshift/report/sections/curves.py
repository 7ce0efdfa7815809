"""Learning curves."""

import math

import numpy as np
from matplotlib.ticker import MaxNLocator

from graphshift.report import plotting
from graphshift.report.document import Chart, Section
from graphshift.report.histories import Curve, Curves
from graphshift.report.marks import marked_name
from graphshift.report.notes import dataset_label
from graphshift.report.results import Column, Results

LINES_PER_PANEL = 5


def curves_section(results: Results, curves: Curves) -> Section | None:
    charts = [_chart(column, curves[column.name]) for column in results.columns if curves[column.name]]
    text = (
        "A line is the mean validation score of the finished seeds that reached that epoch, and its band their range. "
        "A curve that is still improving at its end suggests that the budget, not the method, set the score. "
        "A sign after a name means what it does under Scores."
    )
    return Section("Learning curves", [text], charts) if charts else None


def _chart(column: Column, curves: dict[str, Curve]) -> Chart:
    methods, unit = list(curves), column.unit
    panels = math.ceil(len(methods) / LINES_PER_PANEL)
    figure = plotting.new_figure(dataset_label(column.dataset), 0.9 + 1.9 * panels)
    grid = figure.subplots(panels, sharex=True, sharey=True, squeeze=False)[:, 0]
    for axes, places in zip(grid, np.array_split(range(len(methods)), panels), strict=True):
        handles, labels = [], []
        for colour, place in zip(plotting.COLOURS, places, strict=False):
            curve = curves[methods[place]]
            marker = "o" if len(curve.epochs) < 6 else ""
            handles += axes.plot(curve.epochs, unit.factor * curve.mean, color=colour, lw=1.3, marker=marker, ms=3)
            labels.append(marked_name(column, methods[place]))
            axes.fill_between(curve.epochs, unit.factor * curve.low, unit.factor * curve.high, fc=colour, alpha=0.13)
        axes.set_ylabel(f"Val. {unit.title}")
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
        axes.locator_params(axis="y", nbins=5)
        axes.grid(axis="y")
        plotting.legend_above(axes, handles, labels)
    grid[-1].set_xlabel("Epoch")
    return plotting.render(figure, f"curves-{column.name}", "Validation score by epoch.", [column.dataset])
