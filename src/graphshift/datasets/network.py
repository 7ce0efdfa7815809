"""A user's own large graph as a source of rooted subgraphs."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field

from graphshift.datasets.base import Source
from graphshift.datasets.building.rooted import (
    HIDES_LINKS,
    LINK_CLASSES,
    RootedSettings,
    edge_graphs,
    link_graphs,
    node_graphs,
)
from graphshift.errors import UserError
from graphshift.files import sha256_of, users_path
from graphshift.graphs.neighbourhoods import Network
from graphshift.graphs.schema import Schema
from graphshift.graphs.store import Graph
from graphshift.inputs.base import Row, Rows
from graphshift.inputs.feature_columns import feature_columns, read_features
from graphshift.inputs.named_table import open_named_table
from graphshift.inputs.network_tables import read_edges, read_nodes, require_no_footer
from graphshift.inputs.target_column import Censored, Target, TargetOptions, Task, Transform
from graphshift.inputs.targets import read_targets
from graphshift.keys.added_settings import keyed
from graphshift.settings.base import Texts

REQUIRED = {
    "nodes": "the path of the table of nodes",
    "edges": "the path of the table of edges",
    "predict": "node, edge or link",
    "node_features": "a list of columns, which may be [] or ['*']",
}


class UserNetwork(Source):
    """Your own large graph, as a table of nodes and a table of edges, for a node, edge or link task."""

    name = "network"

    class Settings(RootedSettings):
        # The first four are required, though not of each variant, which may inherit them.
        nodes: str | None = None  # the table of nodes, as delimited text or xlsx. It is required
        edges: str | None = None  # the table of edges. It is required, and may be in the same workbook
        predict: Literal["node", "edge", "link"] | None = None  # what has the label. It is required
        # Columns, which may be `[]` but must be given. `*` matches any text, but never picks the ids or the target.
        node_features: list[str] | None = None
        edge_features: list[str] = []  # the same for edges
        id: str = "id"  # the column that names a node
        # The columns that name an edge's sender and receiver.
        ends: list[str] = Field(["source", "target"], min_length=2, max_length=2)
        directed: bool = False  # if so, messages run from sender to receiver only
        target: str | None = None  # the column to predict. A row with an empty cell stays in the graph, without a label
        task: Task = "auto"  # as for `file`
        positive: str | int | bool | None = None  # as for `file`
        censored: Censored = "refuse"  # as for `file`
        missing: Texts = []  # as for `file`
        unit: str | None = None  # as for `file`
        transform: Transform = "none"  # as for `file`
        encoding: str | None = None  # as for `file`

    @cached_property
    def nodes(self) -> Rows:
        return self._open(self.input_files()[0], "node", [self.settings.id])

    @cached_property
    def edges(self) -> Rows:
        return self._open(self.input_files()[1], "edge", self.settings.ends)

    @property
    def input(self) -> Rows:
        """The table that holds the labels, and any column to split by."""
        return self.nodes if self.settings.predict == "node" else self.edges

    @cached_property
    def target(self) -> Target:
        settings = self.settings
        if settings.target is None:
            raise UserError(f"it needs `target:`, the column of {self.input.path} to predict.")
        if self.input.index(settings.target) in self._naming_columns(self.input):
            raise UserError(f"{self.input.path}: {settings.target!r} names nodes. Choose another `target:`.")
        return read_targets(self.input, [settings.target], TargetOptions.of(settings))[0]

    def schema(self) -> Schema:
        settings = self.settings
        for table in (self.nodes, self.edges):  # so that a misspelt column stops the plan, and not a job
            self._feature_columns(table)
        if settings.predict == "link":
            if settings.target is not None:
                raise UserError(
                    "`predict: link` asks whether an edge exists. Remove `target:`, or set `predict: edge`."
                )
            return Schema(classes=LINK_CLASSES, metric="roc_auc", roots=2, directed=settings.directed)
        roots: Literal[1, 2] = 1 if settings.predict == "node" else 2
        return Schema(classes=self.target.classes, metric=self.target.metric, roots=roots, directed=settings.directed)

    def fixed_split(self) -> str | None:
        return HIDES_LINKS if self.settings.predict == "link" else None

    def graphs(self, downloads: Path, scratch: Path) -> Iterator[Graph]:
        network, rows = self._read()
        if self.settings.predict == "link":
            return link_graphs(network, self.settings)
        labels = {number: self.target.value_in(row) for number, row in enumerate(rows)}
        labelled = [(number, y) for number, y in labels.items() if y is not None]
        cut = node_graphs if self.settings.predict == "node" else edge_graphs
        graphs = cut(network, ((number, y, "train") for number, y in labelled), self.settings)
        lines = (np.array(rows[number].line, np.int64) for number, _ in labelled)
        return (replace(graph, notes={"line": line}) for graph, line in zip(graphs, lines, strict=True))

    def input_files(self) -> list[Path]:
        for setting, meaning in REQUIRED.items():
            if getattr(self.settings, setting) is None:
                raise UserError(f"it needs `{setting}:`, {meaning}.")
        return [users_path(path) for path in (self.settings.nodes, self.settings.edges)]

    def identity(self) -> Any:
        digests = [sha256_of(path) for path in self.input_files()]
        repairs = {"repairs": self.target.repairs} if self.settings.target and self.target.repairs else {}
        return {**keyed(self.settings, but={"nodes", "edges"}), "content": digests, **repairs}

    def _open(self, path: Path, holds: str, naming: list[str]) -> Rows:
        target = [self.settings.target] if self.settings.predict == holds and self.settings.target else []
        features = [name for name in getattr(self.settings, f"{holds}_features") if "*" not in name]
        return open_named_table(path, [*naming, *target, *features], self.settings.encoding)

    def _naming_columns(self, table: Rows) -> list[int]:
        setting, names = ("id", [self.settings.id]) if table is self.nodes else ("ends", self.settings.ends)
        try:
            return [table.index(name) for name in names]
        except UserError as error:
            raise UserError(f"{error} Set `{setting}:`, or give the table a header.") from None

    def _target_columns(self, table: Rows) -> list[int]:
        return [self.target.column] if self.settings.predict != "link" and table is self.input else []

    def _feature_columns(self, table: Rows) -> list[int]:
        setting = "node_features" if table is self.nodes else "edge_features"
        reserved = self._naming_columns(table) + self._target_columns(table)
        return feature_columns(table, getattr(self.settings, setting), reserved, setting)

    def _read(self) -> tuple[Network, list[Row]]:
        """The graph, and the row of `input` for each of its nodes or edges."""
        nodes, directed = read_nodes(self.nodes, *self._naming_columns(self.nodes)), self.settings.directed
        columns = self._feature_columns(self.edges)
        read = columns + self._target_columns(self.edges)
        ends, edge_rows = read_edges(self.edges, self._naming_columns(self.edges), read, list(nodes), directed)
        require_no_footer(self.nodes, nodes, ends)
        table = read_features(self.nodes, node_rows := list(nodes.values()), self._feature_columns(self.nodes))
        edge_attr = read_features(self.edges, edge_rows, columns) if columns else None
        return Network(table, ends, edge_attr, directed), node_rows if self.input is self.nodes else edge_rows
