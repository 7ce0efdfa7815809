"""The contract of an input: named columns, rows of text, and a graph for each row."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np

from graphshift.errors import UserError
from graphshift.graphs.schema import Level, Standardising
from graphshift.graphs.store import Graph
from graphshift.inputs.cells import plain_name


class Rejected(Exception):
    """One row gives no graph. The text is the reason; the other rows go on."""


@dataclass(frozen=True, slots=True)
class Structure:
    """What makes two molecules the same, or alike."""

    smiles: str  # canonical
    parent: str  # the largest organic fragment that is no common counter-ion, made neutral
    scaffold: str  # Bemis and Murcko's: the rings and what links them. Empty for a molecule without rings

    @property
    def has_fragments(self) -> bool:
        return "." in self.smiles


@dataclass(frozen=True, slots=True)
class Row:
    line: int  # from 1: the line of a text file, the row of a sheet, or the number of a record
    cells: list[str]  # one for each name in the header
    problem: str | None = None  # why it will be rejected, if reading alone shows that
    structure: Structure | None = None  # once its molecule has been parsed


class Rows(ABC):
    """Named columns, and rows of text."""

    path: Path
    header: list[str]
    molecules = False
    unit = "line"  # what `Row.line` counts
    default_target: str | None = None
    decimal_comma = False  # whether the format says that 1,234 is less than two
    encoding: str | None = None  # of a text file
    remarks: tuple[str, ...] = ()  # what the reader passed over
    # Remarks on flaws that it mended. They join the data's key, so a store that was built with the flaw is not reused.
    repairs: tuple[str, ...] = ()

    @abstractmethod
    def rows(self) -> Iterator[Row]:
        """Every row that is not blank, in order. Each call starts anew."""

    def files(self) -> list[Path]:
        return [self.path]

    def plausible_rows(self) -> Iterator[Row]:
        """Quickly, without building graphs: the rows that may give one. A footer's total is then never a class."""
        return (row for row in self.unparsed_rows() if not row.problem)

    def unparsed_rows(self, needed: int | None = None) -> Iterator[Row]:
        """Every row, though perhaps without a cell that takes parsing to fill, unless its column is `needed`."""
        return self.rows()

    def encoding_remarks(self) -> list[str]:
        """Any bytes can be read as Windows-1252, so only the user can tell whether that was right."""
        if self.encoding != "cp1252":
            return []
        return [f"It was read as Windows-1252. If its letters look wrong, add {option('encoding', 'NAME')}."]

    def index(self, name: str) -> int:
        return column_index(self.header, name, self.path)

    def place(self, line: int, column: int) -> str:
        return f"{self.path}, {self.unit} {line}, column {self.header[column].strip()!r}"


class Input(Rows):
    """Each row is a graph."""

    attributes: Mapping[str, tuple[Level, np.ndarray]] = {}  # of nodes or edges, beyond their features: [rows, columns]

    def naming_columns(self) -> list[int]:
        """Those that say which graph a row is."""
        return [0]

    @abstractmethod
    def schema_fields(self) -> dict[str, Any]:
        """The fields of `Schema` that describe the graphs."""

    @abstractmethod
    def graph(self, row: Row) -> Graph:
        """The row's graph, with `y` left at 0. Raises `Rejected`."""

    def parsed(self, how: Standardising) -> Iterator[tuple[Row, Graph | Rejected]]:
        """Every row with its graph, or the reason that it has none. `how` is for molecules."""
        for row in self.rows():
            try:
                yield row, self.graph(row)
            except Rejected as reason:
                yield row, reason


def column_index(header: Sequence[str], name: str, path: Path) -> int:
    """The column written exactly so, or else the one that differs only in case and spacing."""
    found = [at for at, written in enumerate(header) if written == name]
    found = found or [at for at, written in enumerate(header) if plain_name(written) == plain_name(name)]
    if not found:
        names = {plain_name(written): written.strip() for written in header if written.strip()}
        hint = "".join(f"Did you mean {names[near]!r}? " for near in get_close_matches(plain_name(name), names, n=1))
        raise UserError(f"{path} has no column {name!r}. {hint}Its columns are {listed(list(names.values()))}.")
    if len(found) > 1:
        numbers = " and ".join(str(at + 1) for at in found)
        raise UserError(f"{path}: columns {numbers} are each named {name!r}. Rename all but one.")
    return found[0]


def listed(texts: Sequence[str], most: int = 20) -> str:
    shown = ", ".join(repr(text if len(text) <= 60 else f"{text[:57]}...") for text in texts[:most])
    return shown + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def option(name: str, value: str) -> str:
    """Both ways to give a setting, for a message."""
    return f"`--{name} {value}` (in params.yaml, `{name}: {value}`)"
