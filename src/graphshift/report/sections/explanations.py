"""How well a method's edge scores find the motif that decides the label."""

import numpy as np
from matplotlib.collections import LineCollection

from graphshift.report import plotting
from graphshift.report.document import Chart, Entry, Section, Table
from graphshift.report.drawings import graph_grid, placed, read_explained
from graphshift.report.notes import dataset_label
from graphshift.report.results import CellResult, Column, Results
from graphshift.report.units import Unit

TEXT = (
    "The ROC-AUC of a method's edge scores against the true motif, over all the edges of the test graphs; 50 is "
    "chance. The drawings show the smallest test graph of each class and each method's first finished seed, so they "
    "are not picked for their looks, and are easier than most."
)


def explanations_section(results: Results) -> Section | None:
    if not (columns := [column for column in results.columns if column.has("motif_auc")]):
        return None
    unit = Unit.of("roc_auc")
    scored = {cell.method: cell.name for cell in results.cells if cell.values("motif_auc")}
    rows: list[list[str | Entry]] = [
        [name, *(_entry(column.cells.get(method), unit) for column in columns)] for method, name in scored.items()
    ]
    header = ["Method", *(dataset_label(column.dataset) for column in columns)]
    table = Table(f"Motif {unit.title}", header, rows)
    return Section("Explanations", [TEXT], [_chart(column) for column in columns], [table])


def highest_scored(scores: np.ndarray, count: int) -> np.ndarray:
    """A mask of the `count` highest scores and all that tie with them: the order of the edges must break no tie."""
    return scores >= np.sort(scores)[-count] if count else np.zeros(len(scores), bool)


def _entry(cell: CellResult | None, unit: Unit) -> str:
    return unit.counted(cell.estimate("motif_auc"), len(cell.outcomes)) if cell else ""


def _chart(column: Column) -> Chart:
    cells = [cell for cell in column.cells.values() if cell.values("motif_auc")]
    examples = [read_explained(cell, "example")[1] for cell in cells]
    rows = ["true motif", *(cell.name for cell in cells)]
    figure, axes = graph_grid(dataset_label(column.dataset), rows, list(examples[0]), row_height=1.0)
    for place, (name, graph) in enumerate(examples[0].items()):  # a column has one test set, so all saw these graphs
        edges, motif = graph["edge_index"].T, graph["motif"].astype(bool)
        positions = _layout(edges)
        picks = [motif, *(highest_scored(each[name]["scores"], int(motif.sum())) for each in examples)]
        for row, picked in enumerate(picks):
            points = placed(positions, row, place)
            for shown, colour, width in (
                (~picked, "#a9b1ba", 0.6),
                (picked & ~motif, plotting.ORANGE, 1.6),
                (picked & motif, plotting.BLUE, 1.6),
            ):
                axes.add_collection(LineCollection(list(points[edges[shown]]), colors=colour, linewidths=width))
            axes.plot(points[:, 0], points[:, 1], "o", color=plotting.GREY, ms=2, mew=0)
    description = (
        "Each method's highest-scored edges, as many as the motif has, and any ties: blue inside the motif, orange "
        "outside it."
    )
    return plotting.render(figure, f"explanations-{column.name}", description, [column.dataset])


def _layout(edges: np.ndarray) -> np.ndarray:
    """Positions in [-1, 1], [nodes, 2], from edges [edges, 2]."""
    import networkx  # with SciPy's optimiser, half a second that most reports need not pay

    graph = networkx.empty_graph(int(edges.max()) + 1)
    graph.add_edges_from(edges.tolist())
    # From its default start, a ring, Kamada-Kawai often leaves the motif twisted.
    layout = networkx.kamada_kawai_layout(graph, pos=networkx.spring_layout(graph, iterations=200, seed=0))
    positions = np.array([layout[node] for node in graph])
    positions -= (positions.min(0) + positions.max(0)) / 2
    return positions / np.abs(positions).max()
