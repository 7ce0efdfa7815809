"""A user's own file as a source of graphs."""

import sys
from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import field_validator

from graphshift.datasets.base import Source
from graphshift.datasets.building.ledger import LEDGER, Ledger
from graphshift.errors import UserError
from graphshift.files import sha256_of, users_path
from graphshift.graphs.schema import ATTRIBUTES, Column, Schema, Standardising
from graphshift.graphs.store import Graph, GraphStore, relabel, write_store
from graphshift.inputs.attributes import NumberColumns, chosen_columns, completed, describe_attributes
from graphshift.inputs.base import listed, option
from graphshift.inputs.cells import clean, plain_name
from graphshift.inputs.end_points import EndPoints
from graphshift.inputs.opening import Input, Rejected, Row, open_input
from graphshift.inputs.target_column import Censored, TargetOptions, Task, Transform
from graphshift.keys.added_settings import keyed
from graphshift.progress import progress
from graphshift.settings.base import Texts, as_text
from graphshift.settings.checking import parse

ENVIRONMENT = "environment"


class File(Source):
    """Your own table of SMILES, SDF file, TU data set or saved PyG graphs."""

    name = "file"

    class Settings(Source.Settings):
        path: str | None = None  # the file, from the project's folder. It is required, though a variant may inherit it
        target: str | list[str] | None = None  # the column to predict, or a list of end points
        smiles: str | None = None  # the column of SMILES, where several could be meant
        sheet: str | None = None  # the sheet of a workbook, where several could be meant
        positive: str | None = None  # the positive class, where it cannot be told
        task: Task = "auto"  # by default it is told from the target's values
        censored: Censored = "refuse"  # what to do with a target such as >10000
        environment: str | None = None  # a column, such as the assay, for methods with `environments: environment`
        encoding: str | None = None  # such as `cp1251`, for text that is neither UTF nor Windows-1252
        missing: Texts = []  # values of the target that stand for none
        unit: str | None = None  # the target's unit, to which other molar units are converted
        transform: Transform = "none"  # what is done to an amount
        features: Texts = []  # further columns, or attributes of nodes or edges, to learn from
        standardise: Standardising = "none"  # what is done to each molecule
        repeats: Literal["keep", "merge"] = "keep"  # of one molecule's amounts; merged, they give their median

        @field_validator("path", "smiles", "sheet", "positive", "environment", "encoding", "unit", mode="before")
        @classmethod
        def as_text(cls, value: Any) -> Any:
            return as_text(value)

        @field_validator("target", mode="before")
        @classmethod
        def one_or_several(cls, value: Any) -> Any:
            names = list(map(as_text, value if isinstance(value, list | tuple) else [value]))
            return names if len(names) > 1 else next(iter(names), None)

    @cached_property
    def input(self) -> Input:
        settings = self.settings
        if not settings.path:
            raise UserError("it needs the `path:` of a file.")
        columns = [*self._target_names(), *filter(None, [settings.environment])]
        return open_input(users_path(settings.path), settings.smiles, settings.sheet, columns, settings.encoding)

    @cached_property
    def target(self) -> EndPoints:
        settings, data = self.settings, self.input
        if not (names := self._target_names() or list(filter(None, [data.default_target]))):
            raise UserError(
                f"{data.path}: name the column to predict with {option('target', 'COLUMN')}. "
                f"It has {listed(data.header)}."
            )
        return EndPoints(data, names, TargetOptions.of(settings))

    @cached_property
    def environments(self) -> dict[str, str]:
        """Each environment's name by its plain form, in order. An empty cell is one more environment."""
        column = self.input.index(self.settings.environment)
        if column in self.target.columns:
            raise UserError(f"{self.input.path}: the target cannot also be {option('environment', 'COLUMN')}.")
        cells = {row.cells[column] for row in self.input.plausible_rows()}
        return dict(sorted((plain_name(cell), clean(cell)) for cell in cells))

    @cached_property
    def _feature_columns(self) -> NumberColumns:
        return chosen_columns(self.input, self.settings.features, [*self.target.columns, *self.input.naming_columns()])

    @property
    def repairs(self) -> list[str]:
        return [*self.input.repairs, *self.target.repairs]

    @property
    def remarks(self) -> list[str]:
        remarks = [*self.input.encoding_remarks(), *self.input.remarks, *self.repairs, *self.target.remarks]
        if unused := [name for name in self.input.attributes if name not in self.settings.features]:
            remarks.append(
                f"Attributes of nodes or edges that are not used: {listed(unused)}. "
                f"To use one, add {option('features', unused[0])}."
            )
        return remarks

    def schema(self) -> Schema:
        settings, data = self.settings, self.input
        return Schema(
            columns={ENVIRONMENT: Column(values=tuple(self.environments.values()))} if settings.environment else {},
            standardise=settings.standardise if data.molecules else "none",
            attributes=describe_attributes(data, settings.features, self._feature_columns),
            **self.target.schema_fields(),
            **data.schema_fields(),
        )

    def outcomes(self) -> Iterator[tuple[Row, Graph | Rejected | None]]:
        """Each row with its labelled graph, or the reason that it has none, or None if its target is empty."""
        schema = self.schema()
        column = self.input.index(self.settings.environment) if self.settings.environment else None
        codes = {} if column is None else {name: code for code, name in enumerate(self.environments)}
        for row, graph in self.input.parsed(schema.standardise):
            try:
                if isinstance(graph, Rejected):
                    raise graph
                if (y := self.target.of(row)) is None:
                    yield row, None
                    continue
                graph = completed(graph, schema, self._feature_columns.of(row))
            except Rejected as reason:
                yield row, reason.with_traceback(None)
                continue
            columns = {} if column is None else {ENVIRONMENT: codes[plain_name(row.cells[column])]}
            yield row, replace(graph, y=y, columns=columns, notes={**graph.notes, "line": np.array(row.line, np.int64)})

    def graphs(self, downloads: Path, scratch: Path) -> Iterator[Graph]:
        """Of rows that are merged, the first, with its own amount. `write` gives it their median."""
        return self._entered_in(Ledger())

    def write(self, folder: Path, downloads: Path, scratch: Path) -> GraphStore:
        store, ledger = self.read_into(folder)
        counts = f"{len(ledger.lines):,} usable rows, {len(ledger.rejected):,} rejected and {len(ledger.empty):,}"
        summary = f"{self.input.path} has {counts} without a target. `graphshift inspect` gives the lines and reasons."
        if not ledger.lines:
            raise UserError(summary)
        if ledger.rejected or ledger.empty:
            print(summary, file=sys.stderr)
        return store

    def read_into(self, folder: Path) -> tuple[GraphStore, Ledger]:
        """The one time that the file is parsed."""
        store = write_store(folder, self.schema(), self._entered_in(ledger := Ledger()))
        ledger.write(folder)
        is_merged = ledger.lines and len(store) < len(ledger.lines)
        return relabel(folder, ledger.medians()) if is_merged else store, ledger

    def ledger(self, store: GraphStore) -> Ledger:
        if (store.folder / LEDGER).exists():
            return Ledger.read(store.folder)
        for _ in self._entered_in(ledger := Ledger()):  # a store of the first release has none
            pass
        return ledger

    def smiles_in(self, store: GraphStore, downloads: Path) -> list[str]:
        structures = self.ledger(store).structures
        return [structures[line].smiles for line in store["graph.line"].tolist()]

    def input_files(self) -> list[Path]:
        return self.input.files()

    def identity(self) -> Any:
        digests = [sha256_of(path) for path in self.input_files()]
        # The header is in it because a file's suffix can decide how its lines are cut.
        reading = {"header": self.input.header} | ({"repairs": self.repairs} if self.repairs else {})
        return {**keyed(self.settings, but={"path"}), "content": digests, **reading}

    def _target_names(self) -> list[str]:
        return [self.settings.target] if isinstance(self.settings.target, str) else self.settings.target or []

    def _entered_in(self, ledger: Ledger) -> Iterator[Graph]:
        numbers: dict[Hashable, int] = {}
        for row, outcome in progress(self.outcomes(), description="Reading", unit=" rows", leave=False):
            if row.structure and self.target.has_value(row):
                ledger.structures[row.line] = row.structure
            if outcome is None:
                ledger.empty.append(row.line)
            elif isinstance(outcome, Rejected):
                ledger.rejected[row.line] = str(outcome)
            else:
                is_new = (sample := self._sample_of(row, outcome)) not in numbers
                ledger.lines.append(row.line)
                ledger.graphs.append(numbers.setdefault(sample, len(numbers)))
                ledger.labels.append(np.asarray(outcome.y).tolist())
                if is_new:
                    yield outcome

    def _sample_of(self, row: Row, graph: Graph) -> Hashable:
        """Equal for rows that are merged: those that measure one molecule under the same conditions."""
        if self.settings.repeats == "keep" or self.target.classes or not row.structure:
            return row.line
        return row.structure.smiles, *graph.columns.values(), *graph.notes.get(ATTRIBUTES, ())


def file_settings(path: Path, **options: Any) -> File.Settings:
    """Checked settings, from the command-line options of the same names."""
    given = {name: value for name, value in options.items() if value is not None}
    try:
        return parse(File.Settings, {"path": str(path), **given}, "")
    except UserError as error:
        raise UserError(str(error).replace("params.yaml: ", "--")) from None
