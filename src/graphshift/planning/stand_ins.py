"""Random graphs of a data set's shape, for timing or testing a method where the real ones are not at hand."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from graphshift.graphs.graph_set import Features, GraphSet
from graphshift.graphs.schema import Schema
from graphshift.graphs.store import Graph, GraphStore, write_store
from graphshift.inputs.ogb_features import ATOMS_AND_BONDS

# What each derived count belongs to, and its categories. Written out, because the code that counts needs numba.
COUNTS: dict[str, Any] = {"node-cycles": ("node", 5), "substructures": ("edge", 16)}


@dataclass(frozen=True)
class Shape:
    """The sizes of docs/datasets.md, at default settings."""

    schema: Schema
    graphs: tuple[int, int, int]  # that train, validate and test
    nodes: int  # of a mean training graph
    edges: int
    features: int = 0  # of a node, if they are real numbers
    is_weighted: bool = False
    dtype: type = np.float32  # of those features


_MOTIFS = Shape(Schema(classes=tuple("abc"), metric="accuracy", directed=True), (9000, 3000, 9000), 19, 28, 4)
_MOLECULES = Schema(classes=tuple("ab"), metric="roc_auc", **ATOMS_AND_BONDS)
SHAPES = {
    "spmotif": _MOTIFS,
    "spmotif-cor": _MOTIFS,
    "mnist75sp": Shape(Schema(classes=tuple("0123456789"), metric="accuracy"), (20000, 5000, 15000), 70, 590, 5, True),
    "graph-sst2": Shape(
        Schema(classes=tuple("ab"), metric="accuracy"), (28343, 3149, 12290), 18, 34, 768, dtype=np.float16
    ),
    "molhiv": Shape(_MOLECULES, (32901, 4113, 4113), 25, 54),
    "good-hiv": Shape(_MOLECULES, (24682, 8225, 8220), 25, 54),
    "good-motif": Shape(Schema(classes=tuple("abc"), metric="accuracy"), (18000, 6000, 6000), 17, 48, 1),
}


def random_store(shape: Shape, count: int) -> GraphStore:
    return store_of(shape.schema, _random_graphs(shape, count))


def store_of(schema: Schema, graphs: Iterable[Graph]) -> GraphStore:
    with tempfile.TemporaryDirectory() as folder:  # the mapping outlives the files
        return write_store(Path(folder), schema, graphs)


def with_random_features(
    store: GraphStore, device: torch.device, derived: Mapping[str, Mapping[str, Any]], environments: str | None = None
) -> GraphSet:
    """With columns as wide as the `derived` features would add, and three `environments` under that name."""
    rng, features = np.random.default_rng(0), []
    for name, settings in derived.items():
        if name in COUNTS:
            level, categories = COUNTS[name]
            size = len(store["x" if level == "node" else "edges"]), settings["max_cycle"] - 2
            values = rng.integers(categories, size=size, dtype=np.uint8)
            features.append(Features(level, values, [categories] * size[1]))
    graphs = GraphSet(store, device, features)
    if environments and environments not in store.schema.columns:
        graphs.add_column(environments, rng.integers(3, size=len(store)), 3)
    return graphs


def _random_graphs(shape: Shape, count: int) -> Iterator[Graph]:
    rng, schema = np.random.default_rng(0), shape.schema
    for number in range(count):
        nodes = int(rng.integers(shape.nodes * 3 // 4, shape.nodes * 5 // 4 + 1))
        ways = 1 if schema.directed else 2
        pairs = np.column_stack(np.triu_indices(nodes, 1))
        pairs = rng.choice(pairs, round(shape.edges * nodes / (shape.nodes * ways)), replace=False)
        if schema.node_categories:
            x = rng.integers(schema.node_categories, size=(nodes, len(schema.node_categories))).astype(np.uint8)
        else:
            x = rng.random((nodes, shape.features)).astype(shape.dtype)
        kinds = rng.integers(schema.edge_categories or 1, size=(len(pairs), len(schema.edge_categories)))
        yield Graph(
            x=x,
            edge_index=np.vstack([pairs, pairs[:, ::-1]][:ways]).T,
            y=_label(schema, number, rng),
            columns={name: number % len(column.values) for name, column in schema.columns.items()},
            edge_attr=np.tile(kinds, (ways, 1)).astype(np.uint8) if schema.edge_categories else None,
            edge_weight=np.tile(rng.random(len(pairs), np.float32), ways) if shape.is_weighted else None,
        )


def _label(schema: Schema, number: int, rng: np.random.Generator) -> Any:
    if not schema.endpoints:
        return number % len(schema.classes) if schema.classes else rng.normal()
    count = len(schema.endpoints)
    return (number + np.arange(count)) % 2 if schema.classes else rng.normal(size=count)
