"""Score against the bias of the training set (the CVG paper's Fig. 4)."""

import math
from itertools import pairwise

from graphshift.report import plotting
from graphshift.report.analyses.grouping import grouped, nothing_to_draw
from graphshift.report.document import ORACLE_MARK, Chart, Section
from graphshift.report.marks import oracle_notes
from graphshift.report.notes import coverage_notes
from graphshift.report.results import CellResult, Column, Results

TEXT = (
    "The bias is the chance that a training graph's spurious cue goes with its label; at 1/3 there is no "
    "correlation. This is the analysis of the CVG paper's Fig. 4."
)


def bias_section(results: Results) -> Section:
    biased = [column for column in results.columns if "bias" in column.dataset.settings]
    families = grouped(biased, lambda c: (c.dataset.source, c.dataset.settings | {"bias": None}, c.dataset.split))
    sources = [family[0].dataset.source for family in families]
    charts = [
        _chart(family, source if sources.count(source) == 1 else f"like-{family[0].name}")
        for family, source in zip(families, sources, strict=True)
        if any(column.tests for column in family)
    ]
    return Section("Bias", [TEXT if charts else nothing_to_draw("on a data set with a `bias` setting")], charts)


def _chart(family: list[Column], name: str) -> Chart:
    columns = sorted(family, key=lambda column: column.dataset.settings["bias"])
    biases = [column.dataset.settings["bias"] for column in columns]
    series: dict[str, list[tuple[float, CellResult]]] = {}
    for bias, column in zip(biases, columns, strict=True):
        for cell in column.cells.values():
            label = f"{cell.name} {ORACLE_MARK}" if cell.cell.is_oracle else cell.name
            series.setdefault(label, []).append((bias, cell))
    ticks = sorted(set(biases))
    spacing = min((right - left for left, right in pairwise(ticks)), default=0.2)
    figure = plotting.new_figure(name, 3.2 + 0.05 * len(series))
    axes = figure.subplots()
    plotting.draw_series(axes, series, columns[0].unit, spacing, joined=True)
    axes.set_xticks(ticks, ["1/3" if math.isclose(bias, 1 / 3) else f"{bias:.3g}" for bias in ticks])
    axes.set(xlabel="Bias", xlim=(ticks[0] - spacing / 3, ticks[-1] + spacing / 3))
    description = f"Means and 95% intervals on {', '.join(column.name for column in columns)}."
    notes = coverage_notes(columns) + oracle_notes(columns)
    return plotting.render(figure, f"bias-{name}", description, [column.dataset for column in columns], notes)
