"""Inputs whose rows are molecules, and the commonest of them: a table with a column of SMILES."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from graphshift.graphs.schema import Standardising
from graphshift.graphs.store import Graph
from graphshift.inputs.base import Input, Rejected, Row, Rows
from graphshift.inputs.cells import clean, has_smiles_letters
from graphshift.inputs.layout import Layout, Record
from graphshift.inputs.ogb_features import ATOMS_AND_BONDS
from graphshift.parallel import in_parallel

ROWS_AT_ONCE = 256


class MoleculeInput(Input):
    molecules = True
    smiles_column: int

    def schema_fields(self) -> dict[str, Any]:
        return {**ATOMS_AND_BONDS, "directed": False, "molecules": True}

    def naming_columns(self) -> list[int]:
        return [self.smiles_column]

    def graph(self, row: Row) -> Graph:
        from graphshift.inputs.molecules import molecule_graph  # planning reads rows, and needs no RDKit

        if row.problem:
            raise Rejected(row.problem)
        return molecule_graph(row.cells[self.smiles_column])

    def parsed(self, how: Standardising) -> Iterator[tuple[Row, Graph | Rejected]]:
        from graphshift.inputs.parsing import for_training

        def parse(row: Row) -> tuple[Row, Graph | Rejected]:
            if row.problem:
                return row, Rejected(row.problem)
            outcome, structure = for_training(row.cells[self.smiles_column], how)
            return replace(row, structure=structure), outcome

        return in_parallel(lambda rows: map(parse, rows), self.rows(), ROWS_AT_ONCE)


class Grid(Rows):
    def __init__(
        self, path: Path, header: list[str], line: int, records: Callable[[], Iterator[Record]], separator: str | None
    ) -> None:
        """`line` is the header's. `separator` is None for a sheet."""
        self.path, self.header = path, header
        self.unit = "line" if separator else "row"
        self.decimal_comma = separator == ";"
        self._header_line, self._records, self._separator = line, records, separator

    def rows(self) -> Iterator[Row]:
        width = len(self.header)
        for line, cells in self._records():
            if line <= self._header_line:
                continue
            if len(cells) <= width or not any(map(clean, cells[width:])):
                yield Row(line, cells[:width] + [""] * (width - len(cells)))
            elif self._separator:
                # Any cell may have moved, so none is trusted. The last one keeps the surplus text.
                problem = f"it has {len(cells)} cells and the header {width}; quote any cell that holds the separator"
                yield Row(line, [*cells[: width - 1], self._separator.join(cells[width - 1 :])], problem)
            else:
                yield Row(line, cells[:width])  # a sheet's cells cannot move: this is a note in the margin


class Table(Grid, MoleculeInput):
    def __init__(
        self, path: Path, layout: Layout, records: Callable[[], Iterator[Record]], separator: str | None = None
    ) -> None:
        super().__init__(path, layout.header, layout.header_line, records, separator)
        self.smiles_column = layout.smiles
        if layout.titles:
            self.remarks = (
                f"The header is on {self.unit} {layout.header_line}. Rows above it, taken for titles: {layout.titles}.",
            )

    def plausible_rows(self) -> Iterator[Row]:
        return (row for row in super().plausible_rows() if has_smiles_letters(row.cells[self.smiles_column]))
