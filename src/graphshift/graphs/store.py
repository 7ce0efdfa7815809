"""Graphs packed end to end in flat, memory-mapped arrays.

Graph g owns rows `node_ptr[g]:node_ptr[g + 1]` of every node array, and likewise for edges. Each array is a raw
little-endian file, and `store.json`, written last, gives its type, shape and checksum.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from graphshift.files import damaged, missing, read_json, replacing, write_json
from graphshift.graphs.schema import PARTS, Part, Schema

INDEX_FILE = "store.json"
NUMBERS_AT_ONCE = 100_000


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
        self.folder, index = folder, read_json(folder / INDEX_FILE)
        try:
            self.schema = Schema.model_validate(index["schema"])
            self.arrays = {name: _map(folder / f"{name}.bin", **entry) for name, entry in index["arrays"].items()}
        except (KeyError, TypeError, ValueError) as error:
            raise damaged(folder / INDEX_FILE, f"{error!r}") from None
        self.checksum = f"{zlib.crc32(repr(sorted(index['arrays'].items())).encode()):08x}"

    @classmethod
    def in_memory(cls, schema: Schema, graphs: list[Graph]) -> "GraphStore":
        """Of a few graphs that share no table. It has no folder and no checksum."""
        store = cls.__new__(cls)
        store.schema, store.arrays = schema, _packed(graphs)
        store.arrays |= {ptr: np.concatenate([[0], store[ptr]]) for ptr in ("node_ptr", "edge_ptr")}
        return store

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
    """Stream `graphs` to disk, holding a few at a time. Each graph's edges are sorted by receiver."""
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
        for block in _blocks(graphs):
            if block[0].table is not None and "table" not in writers:
                append("table", block[0].table)
            for name, rows in _packed(block).items():
                counted = {"node_ptr": "x", "edge_ptr": "edges"}.get(name)
                append(name, rows + (writers[counted].rows - rows[-1]) if counted else rows)
    arrays = {name: writer.entry() for name, writer in writers.items()}
    write_json(folder / INDEX_FILE, {"schema": schema.model_dump(), "arrays": arrays})
    return GraphStore(folder)


def relabel(folder: Path, y: np.ndarray) -> GraphStore:
    """Give the graphs of a store other labels."""
    index = read_json(folder / INDEX_FILE)
    with replacing(folder / "y.bin") as draft, draft.open("wb") as file:
        (writer := _ArrayWriter(file, y)).append(y)
    write_json(folder / INDEX_FILE, index | {"arrays": index["arrays"] | {"y": writer.entry()}})
    return GraphStore(folder)


def _blocks(graphs: Iterable[Graph]) -> Iterator[list[Graph]]:
    """On one small graph, each of NumPy's operations costs more to call than to run."""
    block, size = [], 0
    for graph in graphs:
        block.append(graph)
        if (size := size + graph.x.size + np.size(graph.edge_index) + 1) > NUMBERS_AT_ONCE:
            yield block
            block, size = [], 0
    if block:
        yield block


def _packed(graphs: list[Graph]) -> dict[str, np.ndarray]:
    """With `node_ptr` and `edge_ptr` last, counted from these graphs' start."""
    rows: dict[str, list[Any]] = defaultdict(list)
    for graph in graphs:
        for name, values in _rows_of(graph).items():
            if values is not None:
                rows[name].append(values)
    nodes, edges = (np.array(list(map(len, rows[name]))) for name in ("x", "edges"))
    arrays = {name: _joined(each) for name, each in rows.items()}
    ends, owner = arrays["edges"], np.repeat(np.arange(len(graphs)), edges)
    if (leaves := ((ends < 0) | (ends >= nodes[owner, None])).any(1)).any():
        raise ValueError(f"an edge leaves a graph of {nodes[owner[leaves.argmax()]]} nodes")
    first_node = (nodes.cumsum() - nodes)[owner]
    order = np.argsort((first_node + ends[:, 1]) * nodes.max() + ends[:, 0], kind="stable")
    arrays |= {name: values[order] for name, values in arrays.items() if name.startswith("edge")}
    return arrays | {"node_ptr": nodes.cumsum(), "edge_ptr": edges.cumsum()}


def _rows_of(graph: Graph) -> dict[str, np.ndarray | None]:
    y = np.asarray(graph.y)[None]
    return {
        "x": graph.x,
        "table_rows": None if graph.table_rows is None else graph.table_rows.astype(np.int32),
        "y": y.astype(np.float64 if y.dtype.kind == "f" else np.int64),
        "part": np.array([PARTS.index(graph.part)], np.int8),
        "edges": np.asarray(graph.edge_index, np.int32).reshape(2, -1).T,
        "edge_attr": graph.edge_attr,
        "edge_weight": graph.edge_weight,
        **{f"edge.{name}": note for name, note in graph.edge_notes.items()},
        **{f"graph.{name}": np.asarray(note)[None] for name, note in graph.notes.items()},
        **{f"node.{name}": note for name, note in graph.node_notes.items()},
        **{f"column.{name}": np.array([value], np.int64) for name, value in graph.columns.items()},
    }


def _joined(blocks: list[np.ndarray]) -> np.ndarray:
    return np.concatenate(blocks, dtype=blocks[0].dtype, casting="safe")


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
