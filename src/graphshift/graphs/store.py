"""Graphs packed end to end in flat, memory-mapped arrays.

Graph g owns rows `node_ptr[g]:node_ptr[g + 1]` of every node array, and likewise for edges. Each array is a raw
little-endian file, and `store.json`, written last, gives its type, shape and checksum.
"""

import zlib
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from graphshift.files import damaged, missing, read_json, replacing, write_json
from graphshift.graphs.schema import PARTS, Part, Schema

INDEX_FILE = "store.json"


@dataclass(frozen=True)
class Graph:
    """One graph as a source yields it. Features keep their type on disk, so choose a small one."""

    x: np.ndarray  # [nodes, features]
    edge_index: np.ndarray  # [2, edges]: senders, then receivers
    y: int | float | np.ndarray  # a class, a regression's float, or one of either for each end point
    part: Part = "train"
    edge_attr: np.ndarray | None = None  # [edges, features]
    edge_weight: np.ndarray | None = None  # [edges]
    columns: Mapping[str, int] = field(default_factory=dict)  # one value for each of `Schema.columns`
    notes: Mapping[str, np.ndarray] = field(default_factory=dict)  # of the whole graph; kept, but hidden from networks
    node_notes: Mapping[str, np.ndarray] = field(default_factory=dict)  # [nodes, ...]
    edge_notes: Mapping[str, np.ndarray] = field(default_factory=dict)  # [edges, ...], such as the true motif
    # Features that many graphs share. Every graph names the same table, which is stored once.
    table: np.ndarray | None = None  # [rows, features]
    table_rows: np.ndarray | None = None  # [nodes]


class GraphStore:
    """The arrays of a store by name: `x`, `edges`, `y`, `part`, `column.NAME`, `edge.NOTE` and so on."""

    def __init__(self, folder: Path) -> None:
        index = read_json(folder / INDEX_FILE)
        try:
            self.schema = Schema.model_validate(index["schema"])
            self.arrays = {name: _map(folder / f"{name}.bin", **entry) for name, entry in index["arrays"].items()}
        except (KeyError, TypeError, ValueError) as error:
            raise damaged(folder / INDEX_FILE, f"{error!r}") from None
        self.checksum = f"{zlib.crc32(repr(sorted(index['arrays'].items())).encode()):08x}"

    def __len__(self) -> int:
        return len(self.arrays["y"])

    def __getitem__(self, name: str) -> np.ndarray:
        return self.arrays[name]

    def ids_in(self, part: Part) -> np.ndarray:
        """The graphs that the source put in `part`."""
        return np.flatnonzero(self["part"] == PARTS.index(part))

    def graph(self, number: int) -> Graph:
        nodes, edges = (slice(*self[ptr][number : number + 2]) for ptr in ("node_ptr", "edge_ptr"))

        def rows_under(prefix: str, rows: slice | int) -> dict[str, Any]:
            return {name.removeprefix(prefix): self[name][rows] for name in self.arrays if name.startswith(prefix)}

        return Graph(
            x=self["x"][nodes],
            edge_index=self["edges"][edges].T,
            y=y.item() if (y := self["y"][number]).ndim == 0 else y,
            part=PARTS[self["part"][number]],
            edge_attr=self["edge_attr"][edges] if "edge_attr" in self.arrays else None,
            edge_weight=self["edge_weight"][edges] if "edge_weight" in self.arrays else None,
            columns=rows_under("column.", number),
            notes=rows_under("graph.", number),
            node_notes=rows_under("node.", nodes),
            edge_notes=rows_under("edge.", edges),
            table=self.arrays.get("table"),
            table_rows=self["table_rows"][nodes] if "table" in self.arrays else None,
        )


def write_store(folder: Path, schema: Schema, graphs: Iterable[Graph]) -> GraphStore:
    """Stream `graphs` to disk, holding one at a time. Each graph's edges are sorted by receiver."""
    (folder / INDEX_FILE).unlink(missing_ok=True)
    writers: dict[str, _ArrayWriter] = {}
    with ExitStack() as files:

        def append(name: str, rows: np.ndarray) -> None:
            if name not in writers:
                draft = files.enter_context(replacing(folder / f"{name}.bin"))
                writers[name] = _ArrayWriter(files.enter_context(draft.open("wb")), rows)
            writers[name].append(rows)

        for ptr in ("node_ptr", "edge_ptr"):
            append(ptr, np.zeros(1, np.int64))
        for graph in graphs:
            if graph.table is not None and "table" not in writers:
                append("table", graph.table)
            for name, rows in _packed(graph).items():
                append(name, rows)
            append("node_ptr", np.array([writers["x"].rows]))
            append("edge_ptr", np.array([writers["edges"].rows]))
    arrays = {name: writer.entry() for name, writer in writers.items()}
    write_json(folder / INDEX_FILE, {"schema": schema.model_dump(), "arrays": arrays})
    return GraphStore(folder)


def _packed(graph: Graph) -> dict[str, np.ndarray]:
    edges = np.asarray(graph.edge_index, np.int32).reshape(2, -1).T
    if len(edges) and not 0 <= edges.min() <= edges.max() < len(graph.x):
        raise ValueError(f"an edge leaves a graph of {len(graph.x)} nodes")
    order = np.lexsort(edges.T)
    per_edge = {"edges": edges, "edge_attr": graph.edge_attr, "edge_weight": graph.edge_weight}
    per_edge |= {f"edge.{name}": note for name, note in graph.edge_notes.items()}
    return {
        "x": graph.x,
        **({} if graph.table_rows is None else {"table_rows": graph.table_rows.astype(np.int32)}),
        "y": np.array([graph.y], np.float64 if np.asarray(graph.y).dtype.kind == "f" else np.int64),
        "part": np.array([PARTS.index(graph.part)], np.int8),
        **{name: rows[order] for name, rows in per_edge.items() if rows is not None},
        **{f"graph.{name}": np.asarray(note)[None] for name, note in graph.notes.items()},
        **{f"node.{name}": note for name, note in graph.node_notes.items()},
        **{f"column.{name}": np.array([value], np.int64) for name, value in graph.columns.items()},
    }


class _ArrayWriter:
    def __init__(self, file: BinaryIO, first: np.ndarray) -> None:
        self.file = file
        self.dtype = first.dtype.newbyteorder("<")
        self.row_shape = first.shape[1:]
        self.rows = 0
        self.checksum = 0

    def append(self, rows: np.ndarray) -> None:
        if rows.shape[1:] != self.row_shape:
            raise ValueError(f"rows of shape {rows.shape[1:]} follow rows of shape {self.row_shape}")
        data = rows.astype(self.dtype, casting="safe", copy=False).tobytes()
        self.file.write(data)
        self.rows += len(rows)
        self.checksum = zlib.crc32(data, self.checksum)

    def entry(self) -> dict[str, Any]:
        return {"dtype": self.dtype.str, "shape": [self.rows, *self.row_shape], "checksum": self.checksum}


def _map(path: Path, dtype: str, shape: list[int], checksum: int) -> np.ndarray:
    if not path.exists():
        raise missing(path)
    found = 0
    with path.open("rb") as file:  # read, not mapped, so that checking adds nothing to the job's memory
        while block := file.read(1 << 20):
            found = zlib.crc32(block, found)
    if found != checksum:
        raise damaged(path, "its checksum is wrong")
    if 0 in shape:
        return np.empty(shape, dtype)
    # Copy-on-write, because torch wants writable memory; nothing ever reaches the file.
    return np.asarray(np.memmap(path, np.dtype(dtype), mode="c", shape=tuple(shape)))
