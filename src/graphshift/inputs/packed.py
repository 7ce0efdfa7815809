"""Inputs that are graphs already, held end to end in flat arrays."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from graphshift.errors import UserError
from graphshift.graphs.schema import Level
from graphshift.graphs.store import Graph
from graphshift.inputs import limits
from graphshift.inputs.base import Input, Rejected, Row
from graphshift.tensor_files import Arrays

_LABELLED = {"x": "node", "edge_attr": "edge"}


class PackedGraphs(Input):
    """`arrays` has x, edges [edges, 2] in each graph's own numbers, node_ptr, edge_ptr, and perhaps edge_attr and
    edge_weight. Integer features are categories, and each value is its own code, so it means the same in any file.
    Further attributes are named `node.NAME` or `edge.NAME`.
    """

    unit = "graph"

    def __init__(self, path: Path, arrays: Arrays, columns: dict[str, list[str]]) -> None:
        self.path, self.header = path, ["graph", *columns]
        self._arrays, self._columns = arrays, columns
        levels: tuple[Level, ...] = ("node", "edge")
        self.attributes = {
            name.partition(".")[2]: (level, values)
            for level in levels
            for name, values in sorted(arrays.items())
            if name.startswith(f"{level}.")
        }
        labels = {name: arrays[name] for name in _LABELLED if name in arrays and arrays[name].dtype.kind != "f"}
        self._fields: dict[str, Any] = {}
        for name, level in _LABELLED.items():
            shifts, self._fields[f"{level}_categories"] = (
                self._codes(labels[name], level) if name in labels else ((), ())
            )
            if any(shifts):
                self._fields.setdefault("label_shifts", {})[name] = shifts

    def schema_fields(self) -> dict[str, Any]:
        node_ptr, edge_ptr = self._arrays["node_ptr"], self._arrays["edge_ptr"]
        senders, receivers = self._arrays["edges"].T + np.repeat(node_ptr[:-1], np.diff(edge_ptr))
        forward, backward = senders * node_ptr[-1] + receivers, receivers * node_ptr[-1] + senders
        directed = not np.array_equal(np.sort(forward), np.sort(backward))
        return {**self._fields, "directed": directed, "molecules": False}

    def rows(self) -> Iterator[Row]:
        for at in range(len(self._arrays["node_ptr"]) - 1):
            yield Row(at + 1, [str(at + 1), *(cells[at] for cells in self._columns.values())])

    def graph(self, row: Row) -> Graph:
        nodes, edges = (slice(*self._arrays[ptr][row.line - 1 : row.line + 1]) for ptr in ("node_ptr", "edge_ptr"))
        on_edges = {name: self._arrays[name][edges] for name in ("edge_attr", "edge_weight") if name in self._arrays}
        notes: dict[str, dict[str, np.ndarray]] = {"node": {}, "edge": {}}
        for name, (level, values) in self.attributes.items():
            notes[level][name] = values[nodes if level == "node" else edges]
        graph = Graph(self._arrays["x"][nodes], self._arrays["edges"][edges].T, 0, **on_edges)  # type: ignore[arg-type]
        return checked(replace(graph, node_notes=notes["node"], edge_notes=notes["edge"]))

    def _codes(self, labels: np.ndarray, level: str) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """For each column, what lifts its lowest label to 0 if that is negative, and its number of categories."""
        lowest, highest = (each.astype(object) for each in (labels.min(0, initial=0), labels.max(0, initial=0)))
        if (highest - lowest).max() >= limits.CATEGORIES:
            raise UserError(
                f"{self.path} has the {level} label {max(min(lowest), max(highest), key=abs)}, and categories must lie "
                f"within the limit of {limits.CATEGORIES - 1:,} of 0 and of each other. Renumber them, or make them "
                "real features."
            )
        return tuple(-lowest), tuple(highest - lowest + 1)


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
