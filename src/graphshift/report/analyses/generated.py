"""The graphs that CVG generates: drawings, edge counts and degrees (the CVG paper's Fig. 7, Tables 2 and 3)."""

import math
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba

from graphshift.report import plotting
from graphshift.report.analyses.ablation import PART_NAMES, removed_parts
from graphshift.report.analyses.grouping import nothing_to_draw
from graphshift.report.document import Chart, Entry, Section, Table
from graphshift.report.drawings import Explained, graph_grid, placed, read_explained
from graphshift.report.notes import caveat_notes, dataset_label
from graphshift.report.results import CellResult, Column, Results
from graphshift.report.units import Unit

MOST_NUMBERED_NODES = 10
DEGREE_FIELDS = ("dataset", "method", "seed", "class", "node", "degree")
TEXT = (
    f"What CVG generates from test graphs, as in the CVG paper's Fig. 7 and Tables 2 and 3. {PART_NAMES} Without V, "
    "edges have weights, which are summed. A node's number means something only within one trained model, so degrees "
    "and drawings are those of the first finished seed, not means over seeds. degrees.csv has every seed's."
)


def generated_section(results: Results) -> Section:
    charts, counts, degrees = [], [], []
    for column in results.columns:
        if not column.has("generated_edges"):
            continue
        cells = [c for c in column.cells.values() if c.values("generated_edges") or "nodes" in c.cell.settings]
        counts.append(_edge_table(column, cells))
        for cell in cells:
            if cell.values("generated_edges"):
                seed, graphs = read_explained(cell, "generated")
                title = f"{cell.name} on {dataset_label(column.dataset)}, seed {seed}"
                charts.append(_chart(column, cell, title, graphs))
                degrees.append(_degree_table(column, title, graphs))
    text = TEXT if charts else nothing_to_draw("of a method that generates graphs")
    return Section("Generated graphs", [text], charts, counts + degrees)


def degree_rows(results: Results) -> list[dict[str, Any]]:
    """Each node's mean degree in the graphs that every run generated from the test graphs of each class."""
    rows = []
    for cell in (
        cell for column in results.columns for cell in column.cells.values() if cell.values("generated_edges")
    ):
        for seed, graphs in (read_explained(cell, "generated", place) for place in range(len(cell.finished))):
            run = {"dataset": cell.cell.dataset.name, "method": cell.cell.method, "seed": seed}
            for name, arrays in graphs.items():
                degrees = enumerate(arrays["mean"].sum(1).tolist(), 1)
                rows += [run | {"class": name, "node": node, "degree": round(degree, 4)} for node, degree in degrees]
    return rows


def _edge_table(column: Column, cells: list[CellResult]) -> Table:
    rows: list[list[str | Entry]] = []
    for cell in sorted(cells, key=lambda cell: cell.cell.settings["nodes"]):
        nodes, test = cell.cell.settings["nodes"], column.unit.counted(cell.estimate(), len(cell.outcomes))
        edges = Unit("edges").spread(cell.estimate("generated_edges"))
        rows.append([cell.name, removed_parts(cell.cell), str(nodes), edges, str(math.comb(nodes, 2)), test])
    header = ["Method", "Parts", "Nodes", "Edges", "Possible edges", f"Test {column.unit.title}"]
    title = f"Edges of a generated graph on {dataset_label(column.dataset)}"
    return Table(title, header, rows, caveat_notes([column.dataset]), text_columns=2)


def _degree_table(column: Column, title: str, graphs: Explained) -> Table:
    rows: list[list[str | Entry]] = [
        [name, *(f"{degree:.2f}" for degree in arrays["mean"].sum(1))] for name, arrays in graphs.items()
    ]
    header = ["Class", *(f"Node {number}" for number in range(1, len(rows[0])))]
    return Table(f"Mean degrees: {title}", header, rows, caveat_notes([column.dataset]))


def _chart(column: Column, cell: CellResult, title: str, graphs: Explained) -> Chart:
    examples = [arrays["examples"].astype(float) for arrays in graphs.values()]  # each [examples, N, N]
    nodes = examples[0].shape[1]
    angles = 2 * np.pi * np.arange(nodes) / nodes
    ring, pairs = np.stack([np.sin(angles), -np.cos(angles)], 1), np.stack(np.triu_indices(nodes, 1), 1)
    is_numbered = nodes <= MOST_NUMBERED_NODES
    figure, axes = graph_grid(title, list(graphs), [""] * max(map(len, examples)), row_height=0.88)
    for row, of_class in enumerate(examples):
        for place, adjacency in enumerate(of_class):
            points, weights = placed(0.82 * ring, row, place), adjacency[pairs[:, 0], pairs[:, 1]]
            colours = [to_rgba(plotting.GREY, weight) for weight in weights[weights > 0].tolist()]
            lines = list(points[pairs[weights > 0]])
            axes.add_collection(LineCollection(lines, colors=colours, linewidths=min(1, 5 / nodes), zorder=1))
            degrees = adjacency.sum(1)
            fills = np.where(degrees > degrees.mean() + 1e-6, "#ffc27a", "white").tolist()
            size = (90 if nodes <= 6 else 50) if is_numbered else 12
            axes.scatter(points[:, 0], points[:, 1], size, fills, edgecolors=plotting.GREY, linewidths=0.5)
            if is_numbered and place == 0:
                for number, (x, y) in enumerate(points, 1):
                    axes.text(x, y, str(number), ha="center", va="center_baseline", fontsize=7 if nodes <= 6 else 5)
    description = (
        "Generated from the first test graphs of each class. Nodes run clockwise from the top; a shaded one has more "
        "than its graph's mean degree."
    )
    return plotting.render(figure, f"generated-{column.name}--{cell.method}", description, [column.dataset])
