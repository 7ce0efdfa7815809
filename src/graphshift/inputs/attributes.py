"""What `features:` adds to a graph: numeric columns of its row, and attributes of its nodes and edges."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from graphshift.errors import UserError
from graphshift.graphs.schema import ATTRIBUTES, Attribute, Level, Schema
from graphshift.graphs.store import Graph
from graphshift.inputs.base import Input, Rejected, Row, option
from graphshift.inputs.feature_columns import feature_columns
from graphshift.inputs.numerals import read_numbers

MOST_CATEGORIES = 120  # an integer attribute below this, such as an element, is a category
Values = Mapping[str, float]  # of one row, by the name of the column


class NumberColumns:
    """Each column has one decimal mark, so it is read whole before any row is."""

    def __init__(self, data: Input, names: Iterable[str]) -> None:
        self._columns = {name: data.index(name) for name in names}
        lines: dict[int, dict[str, int]] = {column: {} for column in self._columns.values()}
        for row in data.plausible_rows() if lines else ():
            for column, first in lines.items():
                first.setdefault(row.cells[column], row.line)

        def place(column: int, cell: str) -> str:
            return data.place(lines[column][cell], column)

        self.numbers = {
            name: read_numbers(lines[column], partial(place, column), data.decimal_comma)
            for name, column in self._columns.items()
        }

    def of(self, row: Row) -> Values:
        """Without the cells that hold no number."""
        cells = {name: row.cells[column] for name, column in self._columns.items()}
        return {name: self.numbers[name][cell] for name, cell in cells.items() if cell in self.numbers[name]}


def chosen_columns(data: Input, names: Sequence[str], reserved: Collection[int]) -> NumberColumns:
    """Those of `names` that are columns, and no attributes of nodes or edges."""
    columns = feature_columns(data, [name for name in names if name not in data.attributes], reserved, "features")
    return NumberColumns(data, [data.header[column] for column in columns])


def describe_attributes(data: Input, names: Sequence[str], columns: NumberColumns) -> dict[str, Attribute]:
    described = {name: _described(*data.attributes[name]) for name in names if name in data.attributes}
    for name, numbers in columns.numbers.items():
        if len(set(numbers.values())) < 2:
            raise UserError(
                f"{data.path}: column {name.strip()!r} does not hold two different numbers, so it is no use as a "
                f"feature. Leave out {option('features', name.strip())}."
            )
        described[name] = _described("graph", np.array([*numbers.values()])[:, None])
    return described


def _described(level: Level, values: np.ndarray) -> Attribute:
    """`values` is [rows, columns]."""
    if values.dtype.kind != "f" and 0 <= values.min(initial=0) <= values.max(initial=0) < MOST_CATEGORIES:
        return Attribute(level=level, columns=values.shape[1], categories=int(values.max(initial=0)) + 1)
    finite = values[np.isfinite(values)].astype(np.float64)
    size = np.abs(finite).max(initial=0) or 1  # or the squares of huge numbers would overflow
    mean, sd = (size * np.mean(finite / size), size * np.std(finite / size)) if finite.size else (0, 1)
    return Attribute(level=level, columns=values.shape[1], mean=mean, sd=sd or 1)


def completed(graph: Graph, schema: Schema, values: Values) -> Graph:
    """With its labels shifted, and the schema's attributes as one note at each level. Raises `Rejected`."""
    if not (schema.attributes or schema.label_shifts or graph.node_notes or graph.edge_notes):
        return graph
    given = {"node": graph.node_notes, "edge": graph.edge_notes}
    given["graph"] = {name: np.array([[value]]) for name, value in values.items()}
    rows = {"graph": 1, "node": len(graph.x), "edge": graph.edge_index.shape[1]}
    blocks: dict[str, list[np.ndarray]] = {level: [] for level in rows}
    for name, each in schema.attributes.items():
        blocks[each.level].append(_encoded(name.strip(), each, given[each.level].get(name), rows[each.level]))
    notes = {level: {ATTRIBUTES: np.hstack(each)} if each else {} for level, each in blocks.items()}
    whole = {**graph.notes, **{name: note[0] for name, note in notes["graph"].items()}}
    graph = replace(graph, notes=whole, node_notes=notes["node"], edge_notes=notes["edge"])
    for name, shifts in schema.label_shifts.items():
        if (labels := getattr(graph, name)) is not None and labels.shape[1] == len(shifts):
            graph = replace(graph, **{name: labels + np.array(shifts, labels.dtype)})
    return graph


def _encoded(name: str, attribute: Attribute, values: np.ndarray | None, rows: int) -> np.ndarray:
    """[rows, the attribute's width]"""
    if not rows:
        return np.empty((0, attribute.width), np.float32)
    if values is None:
        raise Rejected(f"its feature {name!r} is missing or not a number")
    if values.shape != (rows, attribute.columns):
        raise Rejected(f"its feature {name!r} has the shape {list(values.shape)}, not {[rows, attribute.columns]}")
    if attribute.categories:
        one_hot = values[..., None] == np.arange(attribute.categories)
        if (unknown := values[~one_hot.any(-1)]).size:
            raise Rejected(f"its feature {name!r} has the category {unknown[0]}, which the training graphs lacked")
        return one_hot.reshape(rows, -1).astype(np.float32)
    if not (np.abs(standard := (values - attribute.mean) / attribute.sd) < 1e30).all():
        raise Rejected(f"its feature {name!r} holds a value that is NaN, infinite or far out of range")
    return standard.astype(np.float32)
