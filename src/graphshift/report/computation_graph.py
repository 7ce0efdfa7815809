"""What k rounds of message passing compute for one node, drawn as a tree."""

from collections.abc import Sequence

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from graphshift.errors import UserError
from graphshift.report import plotting

__all__ = ["draw_computation_graph"]

MOST_PER_ROW = 80  # more would not be legible
SLOT = 0.3  # inches for each node of a row
TINTS = ("#f6c9a8", "#b9dcf0", "#bfe6d6", "#ecd0e0", "#f5e3ae", "#dde1e6")  # by distance from the root


def draw_computation_graph(
    edge_index: np.ndarray, node: int, hops: int, *, self_loops: bool = True, names: Sequence[str] | None = None
) -> Figure:
    """The top row is `node` after the last layer. Below each node stand those whose messages it sums.

    `edge_index` is [2, edges]: senders, then receivers, with both directions of an undirected edge. A node's tint is
    its distance from `node`, and a dashed line is a self-loop. Save the result with `savefig`.
    """
    edge_index = np.asarray(edge_index, np.int64)
    if edge_index.ndim != 2 or len(edge_index) != 2:
        raise UserError(f"`edge_index` has the shape {list(edge_index.shape)}. Give [2, edges]: senders, receivers.")
    count = int(edge_index.max(initial=0)) + 1 if names is None else len(names)
    if edge_index.max(initial=0) >= count:
        raise UserError(f"An edge ends at node {edge_index.max()}, but `names` has {count} entries. Name every node.")
    if not 0 <= node < count or hops < 0:
        raise UserError(f"Cannot draw {hops} hops from node {node}. Give 0 or more hops and a node below {count}.")
    rows, parents = unrolled(edge_index, node, hops, self_loops)
    places = _places(rows, parents)
    distance = {member: depth for depth, row in reversed(list(enumerate(rows))) for member in row.tolist()}
    columns = max(row.max(initial=0) for row in places) + 1

    def name_of(member: int) -> str:
        return str(member if names is None else names[member])

    with plotting.style():
        title = f"The {hops}-hop computation graph of {name_of(node)}"
        figure = plotting.new_figure(title, 0.9 + 0.75 * hops)
        figure.set_figwidth(max(plotting.WIDTH, 0.8 + SLOT * columns))
        axes = figure.subplots()
        for depth, (row, x) in enumerate(zip(rows, places, strict=True)):
            for member, at in zip(row.tolist(), x, strict=True):
                box = {"boxstyle": "round,pad=0.3", "fc": TINTS[min(distance[member], len(TINTS) - 1)], "ec": "none"}
                name = plotting.shorten(name_of(member), 12)
                turn = 90 if len(name) > 3 and depth else 0
                axes.text(at, depth, name, ha="center", va="center", size=8, bbox=box, rotation=turn)
            if depth and len(row):
                above = parents[depth]
                lines = [[(at, depth), (to, depth - 1)] for at, to in zip(x, places[depth - 1][above], strict=True)]
                dashes = ["--" if is_loop else "-" for is_loop in row == rows[depth - 1][above]]
                axes.add_collection(LineCollection(lines, colors=plotting.GREY, linewidths=0.8, linestyles=dashes))
        axes.set_yticks(range(hops + 1), [*(f"layer {layer}" for layer in range(hops, 0, -1)), "input"])
        axes.set(xlim=(-0.7, columns - 0.3), ylim=(hops + 0.4, -0.3), xticks=[], frame_on=False)
    return figure


def unrolled(
    edge_index: np.ndarray, node: int, hops: int, self_loops: bool
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """For each row from the top: its nodes, and for each of them the place in the row above that it sends to."""
    senders, receivers = edge_index
    rows, parents = [np.array([node])], [np.array([0])]
    for hop in range(1, hops + 1):
        sent = [[member] * self_loops + sorted(senders[receivers == member]) for member in rows[-1]]
        rows.append(np.array([sender for group in sent for sender in group], np.int64))
        parents.append(np.repeat(np.arange(len(sent)), [len(group) for group in sent]))
        if len(rows[-1]) > MOST_PER_ROW:
            raise UserError(
                f"Hop {hop} from node {node} has {len(rows[-1])} nodes, and only {MOST_PER_ROW} fit in a row. "
                "Draw fewer hops, or a node of lower degree."
            )
    return rows, parents


def _places(rows: list[np.ndarray], parents: list[np.ndarray]) -> list[np.ndarray]:
    """Each node is centred over the columns of all below it. One with nothing below takes a column of its own."""
    widths = [np.ones(len(rows[-1]))]
    for row, below in zip(rows[-2::-1], parents[:0:-1], strict=True):
        widths.insert(0, np.maximum(1, np.bincount(below, widths[0], len(row))))
    lefts = [np.zeros(1)]
    for above, width in zip(parents[1:], widths[1:], strict=True):
        before = width.cumsum() - width
        lefts.append(lefts[-1][above] + before - before[np.searchsorted(above, above)])
    return [left + (width - 1) / 2 for left, width in zip(lefts, widths, strict=True)]
