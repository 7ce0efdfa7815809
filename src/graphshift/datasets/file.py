"""A user's own file as a source of graphs."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import field_validator

from graphshift.datasets.base import Source
from graphshift.errors import UserError
from graphshift.files import sha256_of
from graphshift.graphs.schema import Column, Schema
from graphshift.graphs.store import Graph
from graphshift.inputs.base import option
from graphshift.inputs.cells import clean, plain_name
from graphshift.inputs.opening import Input, Rejected, Row, open_input
from graphshift.inputs.targets import Censored, Target, Task, read_target
from graphshift.keys.added_settings import keyed
from graphshift.settings.checking import parse

ENVIRONMENT = "environment"


class File(Source):
    """Your own table of SMILES, SDF file, TU data set or saved PyG graphs."""

    name = "file"

    class Settings(Source.Settings):
        path: str | None = None  # required, though not of each variant, which may inherit it
        target: str | None = None
        smiles: str | None = None
        sheet: str | None = None
        positive: str | None = None
        task: Task = "auto"
        censored: Censored = "refuse"  # what to do with a target such as >10000
        environment: str | None = None

        @field_validator("path", "target", "smiles", "sheet", "positive", "environment", mode="before")
        @classmethod
        def as_text(cls, value: Any) -> Any:
            """YAML reads the label 1, or a sheet named 2024, as a number."""
            return str(value) if isinstance(value, int | float | Path) else value

    @cached_property
    def input(self) -> Input:
        settings = self.settings
        if not settings.path:
            raise UserError("it needs the `path:` of a file.")
        columns = [name for name in (settings.target, settings.environment) if name is not None]
        return open_input(Path(settings.path).expanduser(), settings.smiles, settings.sheet, columns)

    @cached_property
    def target(self) -> Target:
        settings, data = self.settings, self.input
        if (name := settings.target or data.default_target) is None:
            names = ", ".join(repr(name) for name in data.header[:20])
            raise UserError(
                f"{data.path}: name the column to predict with {option('target', 'COLUMN')}. It has {names}."
            )
        return read_target(data, name, settings.task, settings.positive, settings.censored)

    @cached_property
    def environments(self) -> dict[str, str]:
        """Each environment's name by its plain form, in order. An empty cell is one more environment."""
        column = self.input.index(self.settings.environment)
        if column == self.target.column:
            raise UserError(f"{self.input.path}: the target cannot also be {option('environment', 'COLUMN')}.")
        cells = {row.cells[column] for row in self.input.plausible_rows()}
        return dict(sorted((plain_name(cell), clean(cell)) for cell in cells))

    def schema(self) -> Schema:
        columns = {ENVIRONMENT: Column(values=tuple(self.environments.values()))} if self.settings.environment else {}
        return Schema(
            classes=self.target.classes, metric=self.target.metric, columns=columns, **self.input.schema_fields()
        )

    def outcomes(self) -> Iterator[tuple[Row, Graph | Rejected | None]]:
        """Each row with its labelled graph, or the reason that it has none, or None if its target is empty."""
        column = self.input.index(self.settings.environment) if self.settings.environment else None
        codes = {} if column is None else {name: code for code, name in enumerate(self.environments)}
        for row in self.input.rows():
            try:
                graph, y = self.input.graph(row), self.target.of(row)
            except Rejected as reason:
                yield row, reason
                continue
            if y is None:
                yield row, None
                continue
            columns = {} if column is None else {ENVIRONMENT: codes[plain_name(row.cells[column])]}
            yield row, replace(graph, y=y, columns=columns, notes={**graph.notes, "line": np.array(row.line, np.int64)})

    def graphs(self, downloads: Path, scratch: Path) -> Iterator[Graph]:
        usable, rejected, empty = 0, 0, 0
        for _, outcome in self.outcomes():
            if isinstance(outcome, Graph):
                usable += 1
                yield outcome
            elif outcome is None:
                empty += 1
            else:
                rejected += 1
        counts = f"{usable:,} usable rows, {rejected:,} rejected and {empty:,} without a target"
        summary = f"{self.input.path} has {counts}. `graphshift inspect` gives the lines and reasons."
        if not usable:
            raise UserError(summary)
        if rejected or empty:
            print(summary, file=sys.stderr)

    def input_files(self) -> list[Path]:
        return self.input.files()

    def identity(self) -> Any:
        digests = [sha256_of(path) for path in self.input_files()]
        # The header is in it because a file's suffix can decide how its lines are cut.
        return {**keyed(self.settings, but={"path"}), "content": digests, "header": self.input.header}


def file_settings(path: Path, **options: str | None) -> File.Settings:
    """Checked settings, from the command-line options of the same names."""
    given = {name: value for name, value in options.items() if value is not None}
    try:
        return parse(File.Settings, {"path": str(path), **given}, "")
    except UserError as error:
        raise UserError(str(error).replace("params.yaml: ", "--")) from None
