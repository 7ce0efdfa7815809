"""A data set in TUDataset's format (Morris et al., 2020): NAME_A.txt and its fellows, in a folder or a zip."""

import re
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from graphshift.errors import UserError
from graphshift.inputs.base import listed
from graphshift.inputs.packed import PackedGraphs, pointers
from graphshift.inputs.packing import Content, check_size
from graphshift.inputs.text import decoded, lines

EDGES_SUFFIX = "_A.txt"
TABLES = [
    "A",
    "graph_indicator",
    *(f"{at}_{of}" for at in ("graph", "node", "edge") for of in ("labels", "attributes")),
]


class TuDataset(PackedGraphs):
    def __init__(self, path: Path, members: list[str] | None = None, encoding: str | None = None) -> None:
        """`members` are the files of a zip; without them `path` is a folder."""
        found = _find_tables(path, members)
        self.path, self._tables = path, {name: decoded(each, encoding, "a TU data set") for name, each in found.items()}
        owner = self._numbers("graph_indicator", np.int64, width=1)[:, 0] - 1  # [nodes]
        if not len(owner):
            raise UserError(f"{self._name('graph_indicator')} is empty.")
        columns = self._graph_columns()
        graphs = max(map(len, columns.values()), default=min(int(owner.max()) + 1, len(owner)))
        self._require("graph_indicator", (owner >= 0) & (owner < graphs), f"graphs are numbered from 1 to {graphs:,}")
        ends = self._numbers("A", np.int64, width=2) - 1  # [edges, 2]
        self._require("A", ((ends >= 0) & (ends < len(owner))).all(1), f"nodes are numbered from 1 to {len(owner):,}")
        self._require("A", owner[ends[:, 0]] == owner[ends[:, 1]], "an edge must join nodes of one graph")

        kept = self._simple_edges(ends, len(owner))
        edge_owner = owner[ends[kept, 0]]
        node_order, edge_order = np.argsort(owner, kind="stable"), kept[np.argsort(edge_owner, kind="stable")]
        node_ptr, edge_ptr = (pointers(np.bincount(each, minlength=graphs)) for each in (owner, edge_owner))
        number_in_graph = (np.argsort(node_order) - node_ptr[owner]).astype(np.int32)
        arrays = {"node_ptr": node_ptr, "edge_ptr": edge_ptr, "edges": number_in_graph[ends[edge_order]]}
        arrays["x"] = np.ones((len(owner), 1), np.float32)
        arrays |= {name: each[node_order] for name, each in self._features("node", "x", len(owner)).items()}
        arrays |= {name: each[edge_order] for name, each in self._features("edge", "edge_attr", len(ends)).items()}
        super().__init__(path, arrays, columns)
        self.default_target = next((name for name in ("label", "attribute") if name in columns), None)

    def files(self) -> list[Path]:
        return list(dict.fromkeys(content.path for content in self._tables.values()))

    def _graph_columns(self) -> dict[str, list[str]]:
        columns = {}
        for name in ("label", "attribute"):
            if (table := f"graph_{name}s") in self._tables:
                rows = [line.strip().split(",") for _, line in lines(self._tables[table]) if line.strip()]
                self._require(table, np.array([len(row) == len(rows[0]) for row in rows]), "lines differ in length")
                for at, cells in enumerate(zip(*rows, strict=True), 1):
                    columns[name if len(rows[0]) == 1 else f"{name}_{at}"] = [cell.strip() for cell in cells]
        if len(set(map(len, columns.values()))) > 1:
            raise UserError(f"{self._name('graph_labels')} and its graph attributes differ in their number of lines.")
        return columns

    def _simple_edges(self, ends: np.ndarray, nodes: int) -> np.ndarray:
        """The rows of `ends` that PyG keeps: no loop, and the first of an edge that is listed again."""
        first = np.sort(np.unique(ends[:, 0] * nodes + ends[:, 1], return_index=True)[1])
        kept = first[ends[first, 0] != ends[first, 1]]
        if len(kept) < len(ends):
            counts = f"{len(ends) - len(first):,} that are listed again, and {len(first) - len(kept):,} loops"
            self.repairs = (f"Edges that are left out, as in PyG: {counts}.",)
        return kept

    def _features(self, level: str, name: str, count: int) -> dict[str, np.ndarray]:
        """Under `name`, the labels if there are any, as PyG takes by default, or else the attributes."""
        found = [table for table in (f"{level}_labels", f"{level}_attributes") if table in self._tables and count]
        features = {}
        for key, table in zip((name, f"{level}.{level}_attributes"), found, strict=False):
            features[key] = self._numbers(table, np.int64 if table.endswith("labels") else np.float32)
            if (found_lines := len(features[key])) != count:
                raise UserError(
                    f"{self._name(table)} has {found_lines:,} lines for {count:,} {level}s. It needs one each."
                )
        return features

    def _numbers(self, table: str, dtype: type, width: int | None = None) -> np.ndarray:
        """[lines, width]"""
        line_number = 0

        def filled_lines() -> Iterator[str]:
            nonlocal line_number
            for line_number, line in lines(self._tables[table]):  # noqa: B007 (read if parsing fails)
                if text := line.replace(",", " ").strip():
                    yield text

        try:
            with warnings.catch_warnings(action="ignore"):  # of an empty file, which is right where no graph has edges
                values: np.ndarray = np.loadtxt(filled_lines(), dtype, ndmin=2)
        except ValueError as error:
            reason = re.split(r" at row \d+", str(error))[0]
            raise UserError(f"{self._name(table)}, line {line_number}: {reason}. Mend that line.") from None
        if width and values.size and values.shape[1] != width:
            raise UserError(f"{self._name(table)} has {values.shape[1]} numbers on a line, and must have {width}.")
        return values.reshape(-1, width) if width else values

    def _require(self, table: str, holds: np.ndarray, rule: str) -> None:
        if not holds.all():
            filled = [number for number, line in lines(self._tables[table]) if line.strip()]
            raise UserError(f"{self._name(table)}, line {filled[int(holds.argmin())]}: {rule}. Mend that line.")

    def _name(self, table: str) -> str:
        content = self._tables[table]
        return f"{content.path}: {content.member}" if content.member else str(content.path)


def _find_tables(path: Path, members: list[str] | None) -> dict[str, Content]:
    if members is None:
        # PyG keeps the files in NAME/raw.
        files = [file for depth in ("*", "*/*", "*/raw/*") for file in path.glob(f"{depth}.txt")]
        contents = {str(file): Content(file) for file in files if not file.name.startswith(".")}
    else:
        contents = {member: Content(path, member) for member in members}
    stems = sorted(name.removesuffix(EDGES_SUFFIX) for name in contents if name.endswith(EDGES_SUFFIX))
    if not stems:
        raise UserError(f"{path} is a folder with no TU data set (no NAME{EDGES_SUFFIX}). Name a file in it instead.")
    if len(stems) > 1:
        raise UserError(f"{path} holds several TU data sets: {listed(stems)}. Give the folder of one.")
    tables = {table: contents[name] for table in TABLES if (name := f"{stems[0]}_{table}.txt") in contents}
    if "graph_indicator" not in tables:
        raise UserError(f"{path} lacks {Path(stems[0]).name}_graph_indicator.txt, which every TU data set has.")
    if members is None:
        size = sum(content.path.stat().st_size for content in tables.values())
        check_size(path, size, size)
    return tables
