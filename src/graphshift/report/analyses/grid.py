"""The weight of the regularisation against the size of the generated graph (the CVG paper's Fig. 5)."""

import numpy as np

from graphshift.report import plotting
from graphshift.report.analyses.grouping import grouped, nothing_to_draw, other_settings
from graphshift.report.document import Chart, Section
from graphshift.report.notes import dataset_label
from graphshift.report.results import CellResult, Column, Results

AXES = ("nodes", "beta_r")
TEXT = (
    "The test score for each weight of the regularisation, beta_r, and each number of generated nodes, N, as in the "
    "CVG paper's Fig. 5. To choose among these settings, use their validation scores: the best square here was picked "
    "on the test set, and is optimistic."
)


def grid_section(results: Results) -> Section:
    charts = []
    for column in results.columns:
        # Until its trials end, a tuned cell's settings are not known.
        cells = [c for c in column.cells.values() if set(AXES) <= set(c.cell.settings) and c.cell.is_chosen]
        grids = [layer for alike in grouped(cells, lambda c: other_settings(c.cell, *AXES)) for layer in _layers(alike)]
        for grid in grids:
            if any(cell.finished for cell in grid):
                charts.append(_chart(column, grid, column.name + (f"--{grid[0].method}" if len(grids) > 1 else "")))
    return Section(
        "Regularisation", [TEXT if charts else nothing_to_draw("with `nodes` and `beta_r` settings")], charts
    )


def _square(cell: CellResult) -> tuple[float, ...]:
    return tuple(cell.cell.settings[axis] for axis in AXES)


def _layers(cells: list[CellResult]) -> list[list[CellResult]]:
    """Two variants on one square go to two figures, so that neither hides the other."""
    stacks = grouped(cells, _square)
    return [[stack[depth] for stack in stacks if depth < len(stack)] for depth in range(max(map(len, stacks)))]


def _chart(column: Column, cells: list[CellResult], name: str) -> Chart:
    unit, squares = column.unit, {_square(cell): cell for cell in cells}
    sizes, weights = (sorted(set(values)) for values in zip(*squares, strict=True))
    means = [test.mean for cell in cells if (test := cell.estimate())]
    figure = plotting.new_figure(f"{dataset_label(column.dataset)}: test {unit.title}", 1.0 + 0.6 * len(sizes))
    axes = figure.subplots()
    shades = np.full((len(sizes), len(weights)), np.nan)
    for (size, weight), cell in squares.items():
        row, place = sizes.index(size), weights.index(weight)
        if test := cell.estimate():
            share = (test.mean - min(means)) / (max(means) - min(means)) if max(means) > min(means) else 0.5
            shades[row, place] = share if column.higher_is_better else 1 - share
        text = unit.counted(test, len(cell.outcomes)).replace(" ±", "\n±").replace(" (", "\n(")
        colour = "white" if shades[row, place] > 0.65 else plotting.INK
        axes.text(place, row, text, ha="center", va="center", color=colour, fontsize=8)
    borders = (np.arange(len(weights) + 1) - 0.5, np.arange(len(sizes) + 1) - 0.5)
    axes.pcolormesh(*borders, shades, cmap="Blues", vmin=-0.15, vmax=1.1, edgecolors="white", linewidth=1.5)
    axes.set_xticks(range(len(weights)), [f"{weight:g}" for weight in weights])
    axes.set_yticks(range(len(sizes)), [f"{size:g}" for size in sizes])
    axes.set(xlabel="Weight of the regularisation, beta_r", ylabel="Nodes, N", frame_on=False)
    description = f"Mean ± sd of {cells[0].name} and the variants like it. Darker is better, however small the gap."
    return plotting.render(figure, f"grid-{name}", description, [column.dataset])
