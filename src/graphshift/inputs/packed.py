"""Inputs that are graphs already, held end to end in flat arrays."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from graphshift.errors import UserError
from graphshift.graphs.store import Graph
from graphshift.inputs import limits
from graphshift.inputs.base import Input, Rejected, Row
from graphshift.tensor_files import Arrays


class PackedGraphs(Input):
    """`arrays` has x, edges [edges, 2] in each graph's own numbers, node_ptr, edge_ptr, and perhaps edge_attr and
    edge_weight. Integer features are categories, and each value is its own code, so it means the same in any file.
    """

    unit = "graph"

    def __init__(self, path: Path, arrays: Arrays, columns: dict[str, list[str]]) -> None:
        self.path, self.header = path, ["graph", *columns]
        self._arrays, self._columns = arrays, columns
        self._categories = {
            "node_categories": self._sizes(arrays["x"], "node"),
            "edge_categories": self._sizes(arrays["edge_attr"], "edge") if "edge_attr" in arrays else (),
        }

    def schema_fields(self) -> dict[str, Any]:
        node_ptr, edge_ptr = self._arrays["node_ptr"], self._arrays["edge_ptr"]
        senders, receivers = self._arrays["edges"].T + np.repeat(node_ptr[:-1], np.diff(edge_ptr))
        forward, backward = senders * node_ptr[-1] + receivers, receivers * node_ptr[-1] + senders
        directed = not np.array_equal(np.sort(forward), np.sort(backward))
        return {**self._categories, "directed": directed, "molecules": False}

    def rows(self) -> Iterator[Row]:
        for at in range(len(self._arrays["node_ptr"]) - 1):
            yield Row(at + 1, [str(at + 1), *(cells[at] for cells in self._columns.values())])

    def graph(self, row: Row) -> Graph:
        nodes, edges = (slice(*self._arrays[ptr][row.line - 1 : row.line + 1]) for ptr in ("node_ptr", "edge_ptr"))
        on_edges = {name: self._arrays[name][edges] for name in ("edge_attr", "edge_weight") if name in self._arrays}
        return checked(Graph(self._arrays["x"][nodes], self._arrays["edges"][edges].T, 0, **on_edges))  # type: ignore[arg-type]

    def _sizes(self, features: np.ndarray, level: str) -> tuple[int, ...]:
        if features.dtype.kind == "f":
            return ()
        lowest, highest = features.min(initial=0), features.max(initial=0)
        if lowest < 0 or highest >= limits.CATEGORIES:
            raise UserError(
                f"{self.path} has the {level} label {lowest if lowest < 0 else highest}, and a category must "
                f"lie between 0 and the limit of {limits.CATEGORIES - 1:,}. Renumber them, or make them real features."
            )
        return tuple((features.max(axis=0, initial=0) + 1).tolist())


def checked(graph: Graph) -> Graph:
    """Raises `Rejected` for a graph that no network could take."""
    nodes, edges = len(graph.x), graph.edge_index.shape[1]
    if not nodes:
        raise Rejected("the graph has no nodes")
    for count, most, what in ((nodes, limits.NODES, "nodes"), (edges, limits.EDGES, "edges")):
        if count > most:
            raise Rejected(f"the graph has {count:,} {what}, more than the limit of {most:,}")
    if edges and not 0 <= graph.edge_index.min() <= graph.edge_index.max() < nodes:
        raise Rejected(f"an edge leads outside the graph's {nodes} nodes")
    for name in ("x", "edge_attr", "edge_weight"):
        if (values := getattr(graph, name)) is not None and not np.isfinite(values).all():
            raise Rejected(f"`{name}` holds a value that is NaN or infinite")
    return graph


def pointers(counts: Any) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(counts)]).astype(np.int64)
