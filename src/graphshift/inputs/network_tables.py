"""One large graph, from a table of its nodes and a table of its edges."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from graphshift.errors import UserError
from graphshift.inputs.base import Row, Rows
from graphshift.inputs.cells import clean, plain_name

_FOOTER = re.compile(r"\W+|((grand )?totals?|sum|summe|gesamt|mean|average)\W*")


def read_nodes(table: Rows, id_column: int) -> dict[str, Row]:
    """Each node's row by its id, in order."""
    nodes: dict[str, Row] = {}
    for row in _whole_rows(table):
        if (first := nodes.setdefault(name := _node_id(table, row, id_column), row)) is not row:
            raise UserError(
                f"{table.place(row.line, id_column)}: the node {name!r} is on {table.unit} {first.line} already. "
                "Give each node one row."
            )
    return nodes


def read_edges(
    table: Rows, end_columns: Sequence[int], read_columns: Sequence[int], nodes: Sequence[str], directed: bool
) -> tuple[np.ndarray, list[Row]]:
    """The edges' ends as places in `nodes`, [edges, 2], and their rows.

    An edge that is listed again, or if undirected in reverse, counts once: its twin would give a held-out link away.
    The two rows must then agree in `read_columns`.
    """
    numbers = {name: number for number, name in enumerate(nodes)}

    def end(row: Row, column: int) -> int:
        if (name := _node_id(table, row, column)) not in numbers:
            alike = "".join([f" Did you mean {each!r}?" for each in nodes if _loosely(each) == _loosely(name)][:1])
            raise UserError(
                f"{table.place(row.line, column)}: {name!r} is not in the table of nodes. "
                f"Add it there, or remove this edge.{alike}"
            )
        return numbers[name]

    edges: dict[tuple[int, ...], Row] = {}
    for row in _whole_rows(table):
        ends = [end(row, column) for column in end_columns]
        first = edges.setdefault(tuple(ends if directed else sorted(ends)), row)
        for column in read_columns if first is not row else ():
            if plain_name(row.cells[column]) != plain_name(first.cells[column]):
                raise UserError(
                    f"{table.place(row.line, column)}: this edge is on {table.unit} {first.line} too, with another "
                    "value. Give each edge one row" + ("." if directed else ", or set `directed: true`.")
                )
    return np.array(list(edges), np.int64).reshape(-1, 2), list(edges.values())


def require_no_footer(table: Rows, nodes: dict[str, Row], ends: np.ndarray) -> None:
    """A row of totals would pass for a node without edges, and skew every feature's scale."""
    name, row = next(reversed(nodes.items()))
    if len(nodes) - 1 not in ends and _FOOTER.fullmatch(plain_name(name)):
        raise UserError(f"{table.path}, {table.unit} {row.line}: {name!r} reads as a footer, not a node. Remove it.")


def _whole_rows(table: Rows) -> Iterator[Row]:
    """A broken row cannot be passed over, as a molecule can: without it, its neighbours would change."""
    is_empty = True
    for row in table.rows():
        if row.problem:
            raise UserError(f"{table.path}, {table.unit} {row.line}: {row.problem}.")
        is_empty = False
        yield row
    if is_empty:
        raise UserError(f"{table.path} has no rows below its header.")


def _node_id(table: Rows, row: Row, column: int) -> str:
    if not (name := clean(row.cells[column])):
        raise UserError(f"{table.place(row.line, column)} is empty. Name a node there, or remove the row.")
    return whole if (whole := name.removesuffix(".0")).isdecimal() else name  # pandas writes 7 as 7.0 beside a gap


def _loosely(name: str) -> str:
    return plain_name(name).lstrip("0")
