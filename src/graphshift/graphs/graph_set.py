"""Batches cut from a store by index arithmetic: no Python per graph, and no wait for the device."""

import copy
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import accumulate
from typing import Literal, NamedTuple

import numpy as np
import torch
from torch import Tensor

from graphshift.graphs.arcs import Arcs, require_trees
from graphshift.graphs.batch import Edges, GraphBatch
from graphshift.graphs.devices import home_for
from graphshift.graphs.schema import ATTRIBUTES, Column
from graphshift.graphs.segments import Segments
from graphshift.graphs.store import GraphStore

INDEXED_AT_ONCE = 512  # graphs


@dataclass(frozen=True)
class Features:
    """Columns with a row for each node, edge or graph of a store, or each row of the table that its nodes share."""

    level: Literal["node", "edge", "graph", "table"]  # each node is given its graph's
    values: np.ndarray  # [rows, columns]
    categories: Sequence[int] = ()  # the size of each column's vocabulary; empty for real numbers

    @property
    def width(self) -> int:
        return sum(self.categories) or self.values.shape[1]


class GraphSet:
    """Some of a store's graphs. Whoever holds the set can batch those and no others."""

    def __init__(self, store: GraphStore, device: torch.device, derived: Sequence[Features] = ()) -> None:
        self.schema, self.device, self.store_size = store.schema, device, len(store)
        self.ids = np.arange(len(store))
        self._store = store
        self._columns = {name: store[f"column.{name}"] for name in store.schema.columns}  # on the host
        self.derived_notes: dict[str, np.ndarray] = {}  # each [graphs of the store, ...]
        features = [Features("node", store["x"], store.schema.node_categories), *derived]
        if "edge_attr" in store.arrays:
            features.insert(0, Features("edge", store["edge_attr"], store.schema.edge_categories))
        if "table" in store.arrays and not store.schema.vocabulary:
            features.append(Features("table", store["table"]))
        for level in dict.fromkeys(each.level for each in store.schema.attributes.values()):
            features.append(Features(level, store[f"{level}.{ATTRIBUTES}"]))
        self.edge_width = sum(f.width for f in features if f.level == "edge")
        self.node_width = sum(f.width for f in features) - self.edge_width

        names = ["node_ptr", "edge_ptr", "edges", "edge_weight", "y", *(f"column.{c}" for c in store.schema.columns)]
        names += ["table_rows", "table"] if store.schema.vocabulary else ["table_rows"]
        arrays = {name: store[name] for name in names if name in store.arrays}
        self._home = home_for(sum(a.nbytes for a in [*arrays.values(), *(f.values for f in features)]), device)
        self._tensors = {name: torch.from_numpy(array).to(self._home) for name, array in arrays.items()}
        self._features = [_FeatureTable(f, self._home, device) for f in features]

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def labels(self) -> np.ndarray:
        return self._store["y"][self.ids]

    def note(self, name: str) -> np.ndarray:
        """What the source or a derivation noted of each graph, [graphs, ...]."""
        return (self.derived_notes[name] if name in self.derived_notes else self._store[f"graph.{name}"])[self.ids]

    def values_in(self, column: str) -> list[int]:
        """Those of a column's categories that these graphs have."""
        return np.unique(self._columns[column][self.ids]).tolist()

    def add_column(self, name: str, values: np.ndarray, count: int) -> None:
        """Give each graph of the store one of `count` categories, [graphs], as if the source had."""
        column = Column(values=tuple(str(number + 1) for number in range(count)))
        self.schema = self.schema.model_copy(update={"columns": {**self.schema.columns, name: column}})
        self._columns = self._columns | {name: values}
        self._tensors = self._tensors | {f"column.{name}": torch.from_numpy(values).to(self._home)}

    def require_trees(self, most_children: int | None = None) -> None:
        """Of the whole store, so that a graph that evaluation would fail on stops the run before it trains."""
        require_trees(self._store, most_children)

    def subset(self, positions: np.ndarray) -> "GraphSet":
        subset = copy.copy(self)
        subset.ids = self.ids[positions]
        return subset

    def joined(self, other: "GraphSet") -> "GraphSet":
        """With other graphs of the same store."""
        joined = copy.copy(self)
        joined.ids = np.concatenate([self.ids, other.ids])
        return joined

    def batches(self, size: int, positions: np.ndarray | None = None) -> Iterator[GraphBatch]:
        """The graphs at `positions` (by default all, in order), `size` at a time."""
        ids, at_once = self.ids if positions is None else self.ids[positions], size * math.ceil(INDEXED_AT_ONCE / size)
        for start in range(0, len(ids), at_once):
            for number, index in enumerate(self._indices(ids[start : start + at_once], size)):
                chosen = ids[start + number * size :][:size]
                yield self._gather(index, cache(partial(Arcs.of, self._store, chosen)) if self.schema.parses else None)

    def _indices(self, ids: np.ndarray, size: int) -> Iterator["_Index"]:
        """For many batches in one go, because on a single batch each operation costs more to call than to run."""
        # The host knows how many rows each batch has, so it never has to ask the device.
        node_counts, edge_counts = (
            np.add.reduceat(self._store[ptr][ids + 1] - self._store[ptr][ids], np.arange(0, len(ids), size)).tolist()
            for ptr in ("node_ptr", "edge_ptr")
        )
        graphs = torch.from_numpy(ids).to(self._home)
        node_rows, node_graph, first_node = _rows_of(self._tensors["node_ptr"], graphs, sum(node_counts))
        edge_rows, edge_graph, _ = _rows_of(self._tensors["edge_ptr"], graphs, sum(edge_counts))
        number = torch.arange(len(ids), device=self._home)
        place = number % size  # of a graph in its batch
        offset = (first_node - first_node.index_select(0, number - place)).index_select(0, edge_graph)
        senders, receivers = (offset + end for end in self._tensors["edges"].index_select(0, edge_rows).unbind(1))
        by_node = (rows.split(node_counts) for rows in (node_rows, place.index_select(0, node_graph)))
        by_edge = (rows.split(edge_counts) for rows in (edge_rows, senders, receivers))
        return map(_Index, graphs.split(size), *by_node, *by_edge)

    def _gather(self, index: "_Index", find_arcs: Callable[[], Arcs] | None) -> GraphBatch:
        ids, node_rows, node_graph, edge_rows = index[:4]
        senders, receivers, nodes = self._send(index.senders), self._send(index.receivers), len(node_rows)

        def take(name: str, rows: Tensor) -> Tensor:
            return self._send(self._tensors[name].index_select(0, rows))

        def features(**rows: Tensor) -> Tensor:
            blocks = [table.take(rows[table.level]) for table in self._features if table.level in rows]
            return blocks[0] if len(blocks) == 1 else torch.cat(blocks, dim=1)

        weight = take("edge_weight", edge_rows).float() if "edge_weight" in self._tensors else None
        attr = features(edge=edge_rows) if self.edge_width else None
        shared = self._tensors["table_rows"].index_select(0, node_rows) if "table_rows" in self._tensors else node_rows
        owners = {"graph": ids.index_select(0, node_graph)} if self.schema.attributes else {}
        return GraphBatch(
            x=features(node=node_rows, table=shared, **owners),
            edges=Edges.between(senders, receivers, nodes, weight, attr, by_receiver=True, find_arcs=find_arcs),
            nodes=Segments(self._send(node_graph), len(ids), is_sorted=True),
            y=take("y", ids),
            ids=self._send(ids),
            columns={name: take(f"column.{name}", ids) for name in self.schema.columns},
            words=take("table", shared).long() if self.schema.vocabulary else None,
            roots=self.schema.roots,
        )

    def _send(self, tensor: Tensor) -> Tensor:
        return tensor if self._home == self.device else tensor.to(self.device, non_blocking=True)


class _Index(NamedTuple):
    """Where a batch lies in its store, and how its own rows hang together."""

    ids: Tensor  # [graphs]
    node_rows: Tensor  # [nodes]
    node_graph: Tensor
    edge_rows: Tensor  # [edges]
    senders: Tensor
    receivers: Tensor


def _rows_of(ptr: Tensor, ids: Tensor, total: int) -> tuple[Tensor, Tensor, Tensor]:
    """The store rows of graphs `ids` [total], each row's graph [total], and each graph's first place [graphs]."""
    first_row = ptr.index_select(0, ids)
    sizes = ptr.index_select(0, ids + 1) - first_row
    first_place = sizes.cumsum(0) - sizes
    graph = torch.repeat_interleave(sizes, output_size=total)
    return torch.arange(total, device=ptr.device) + (first_row - first_place).index_select(0, graph), graph, first_place


class _FeatureTable:
    def __init__(self, features: Features, home: torch.device, device: torch.device) -> None:
        self.level, self.width, self.device = features.level, features.width, device
        self.values = torch.from_numpy(features.values).to(home)
        offsets = [0, *accumulate(features.categories)][:-1]
        self.offsets = torch.tensor(offsets, device=device) if offsets else None

    def take(self, rows: Tensor) -> Tensor:
        values = self.values.index_select(0, rows).to(self.device, non_blocking=True)
        if self.offsets is None:
            return values.float()
        return torch.zeros(len(rows), self.width, device=self.device).scatter_(1, values + self.offsets, 1.0)
