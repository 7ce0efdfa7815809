"""What `fit` was asked to do, with the defaults filled in from the audit."""

import re
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from graphshift.datasets.file import File, file_settings
from graphshift.errors import UserError
from graphshift.keys.digests import digest
from graphshift.modelling.audit import Audit, audit_into
from graphshift.modelling.default_study import Budget, default_params, first_release_params
from graphshift.splits.options import parse_split


def new_source(path: Path, reading: dict[str, Any], rule: dict[str, Any]) -> File:
    """With the defaults of `inspect` and `fit`. In params.yaml a file is read as written unless it says otherwise."""
    given = {name: value for name, value in reading.items() if value is not None}
    source = File(file_settings(path, **given))
    if source.input.molecules:
        # A given split may well have one molecule in two parts.
        is_merged = not source.target.classes and rule.get("by") != "column"
        defaults = {"standardise": "cleanup", "repeats": "merge" if is_merged else "keep"}
        source.settings = file_settings(path, **defaults | given)
    return source


@dataclass(frozen=True)
class Request:
    source: File
    rule: dict[str, Any]
    budget: Budget
    audit: Audit
    store: Path  # as the audit built it
    as_first_release: bool

    @classmethod
    def of(
        cls,
        path: Path,
        reading: dict[str, Any],
        split: str | None,
        budget: Budget,
        scratch: Path,
        as_first_release: bool = False,
    ) -> "Request":
        rule, store = parse_split(split or ""), Path(tempfile.mkdtemp(dir=scratch))
        source = File(file_settings(path, **reading)) if as_first_release else new_source(path, reading, rule)
        found = audit_into(store, source, rule)
        if found.split_problem and not as_first_release:
            raise UserError(found.split_problem)
        return cls(source, rule, budget, found, store, as_first_release)

    def params(self, path: Path) -> dict[str, Any]:
        """The content of params.yaml, for the data at `path`."""
        names = self.source.target.names
        dataset = self.source.settings.model_dump(exclude_defaults=True)
        dataset |= {"path": path.as_posix(), "target": names if len(names) > 1 else names[0], "split": self.rule}
        stem = re.sub(r"[^\w-]+", "_", self._file_name.split(".")[0], flags=re.ASCII).strip("_-")[:60]
        name = f"{stem or 'my'}-data"  # never the name of a built-in source
        return (first_release_params if self.as_first_release else default_params)(
            name, dataset, self.audit, self.budget
        )

    @cached_property
    def key(self) -> str:
        return digest(self.params(Path("input", self._file_name)), self.source.identity())

    @property
    def _file_name(self) -> str:
        return self.source.input.path.resolve().name
