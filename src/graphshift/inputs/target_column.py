"""A target column's texts, and what was made of them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from graphshift.inputs import qualifiers
from graphshift.inputs.base import Rejected, Row, Rows

Task = Literal["auto", "classification", "regression"]
Censored = Literal["refuse", "keep", "drop"]
Transform = Literal["none", "log10", "pic50"]


@dataclass(frozen=True)
class TargetOptions:
    task: Task = "auto"
    positive: str | None = None
    censored: Censored = "refuse"
    missing: Sequence[str] = ()
    unit: str | None = None
    transform: Transform = "none"

    @classmethod
    def of(cls, settings: Any) -> "TargetOptions":
        """From a source's settings of the same names."""
        positive = None if settings.positive is None else str(settings.positive)
        return cls(settings.task, positive, settings.censored, settings.missing, settings.unit, settings.transform)


class Entry(NamedTuple):
    """What one row says of a target."""

    cell: str
    relation: str = ""
    unit: str = ""


class TargetColumn:
    """The different entries of a column. Each is judged once, however many rows have it."""

    def __init__(self, data: Rows, index: int) -> None:
        self.data, self.index = data, index
        self.name = f"{data.path}: column {data.header[index].strip()!r}"
        self.relation_column, self.unit_column, self.type_column = (
            qualifiers.qualifying_column(data.header, index, words)
            for words in (qualifiers.RELATION, qualifiers.UNIT, qualifiers.TYPE)
        )
        self.entries: Counter[Entry] = Counter()
        self.lines: dict[Entry, int] = {}  # where each first stands
        self.counts: Counter[str] = Counter()  # of each text
        self.types: Counter[str] = Counter()

    def entry(self, row: Row) -> Entry:
        relation = "" if self.relation_column is None else qualifiers.relation_of(row.cells[self.relation_column])
        unit = "" if self.unit_column is None else qualifiers.unit_of(row.cells[self.unit_column])
        return Entry(row.cells[self.index], relation, unit)

    def add(self, row: Row) -> None:
        self.lines.setdefault(entry := self.entry(row), row.line)
        self.entries[entry] += 1
        self.counts[entry.cell] += 1
        if self.type_column is not None and entry.cell.strip():
            self.types[row.cells[self.type_column].strip()] += 1

    def place(self, cell: str) -> str:
        return self.data.place(min(line for entry, line in self.lines.items() if entry.cell == cell), self.index)

    def rows_with(self, cells: Iterable[str]) -> int:
        return sum(self.counts[cell] for cell in cells)


@dataclass(frozen=True)
class Target:
    source: TargetColumn
    classes: tuple[str, ...]  # empty for regression; of two, the second is the positive one
    values: dict[Entry, int | float]  # for each entry that is not empty
    dropped: dict[Entry, str] = field(default_factory=dict)  # with the reason
    remarks: tuple[str, ...] = ()
    repairs: tuple[str, ...] = ()  # as in `Rows`

    @property
    def column(self) -> int:
        return self.source.index

    @property
    def name(self) -> str:
        return self.source.data.header[self.column].strip()

    @property
    def metric(self) -> Literal["accuracy", "roc_auc", "rmse"]:
        return "roc_auc" if len(self.classes) == 2 else "accuracy" if self.classes else "rmse"

    def require_kept(self, row: Row) -> None:
        if reason := self.dropped.get(self.source.entry(row)):
            raise Rejected(reason)

    def value_in(self, row: Row) -> int | float | None:
        """None if the cell is empty or dropped."""
        return self.values.get(self.source.entry(row))
