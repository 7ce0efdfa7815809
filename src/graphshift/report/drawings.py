"""Small graphs drawn in a grid, all on one pair of axes: a pair for each would take seconds."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from graphshift.files import damaged
from graphshift.report import plotting
from graphshift.report.results import CellResult
from graphshift.study.records import EXPLANATIONS
from graphshift.tensor_files import read_tensors

Explained = dict[str, dict[str, np.ndarray]]  # by class name, then by array name


def read_explained(cell: CellResult, kind: str, place: int = 0) -> tuple[int, Explained]:
    """A finished seed and its arrays `KIND.CLASS.NAME`. By default the first, chosen without a look at its scores."""
    seed = cell.finished[place].seed
    path = cell.cell.run(seed).folder / EXPLANATIONS
    arrays, header = read_tensors(path)
    by_class = {}
    for label, name in enumerate(header.get("classes", [])):
        prefix = f"{kind}.{label}."
        if found := {key.removeprefix(prefix): array for key, array in arrays.items() if key.startswith(prefix)}:
            by_class[name] = found
    if not by_class:
        raise damaged(path, f"it has no '{kind}' arrays")
    return seed, by_class


def graph_grid(title: str, rows: list[str], columns: list[str], row_height: float) -> tuple[Figure, Axes]:
    figure = plotting.new_figure(title, 0.6 + row_height * len(rows))
    axes = figure.subplots()
    axes.set_xticks(range(len(columns)), [plotting.shorten(name, 12) for name in columns])
    axes.set_yticks(range(len(rows)), [plotting.shorten(name, 14) for name in rows])
    axes.set(xlim=(-0.5, len(columns) - 0.5), ylim=(len(rows) - 0.5, -0.5), frame_on=False)
    axes.xaxis.tick_top()
    return figure, axes


def placed(positions: np.ndarray, row: int, column: int) -> np.ndarray:
    """Positions in [-1, 1], [nodes, 2], moved into one square of the grid."""
    return 0.44 * positions + (column, row)
