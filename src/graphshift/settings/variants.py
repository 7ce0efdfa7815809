"""Variants: a method or data set under a new name, with some settings changed."""

from collections.abc import Iterator
from typing import Any

from graphshift.errors import UserError, suggest
from graphshift.registry import Registry


class Family:
    """The `methods:` or `datasets:` section of params.yaml, over the built-in names."""

    def __init__(self, section: str, entries: dict[str, dict[str, Any]], registry: Registry) -> None:
        self.section, self.entries, self.registry = section, entries, registry
        self.built_in = registry.names()

    def lineage(self, name: str, where: str) -> list[str]:
        """The built-in name, then each variant down to `name`, which params.yaml mentions at `where`."""
        lineage = [name]
        while (base := self.entries.get(name := lineage[0], {}).get("base")) is not None:
            where = f"{self.section}.{name}.base"
            if self.registry.is_taken(name):
                raise UserError(f"params.yaml: {where}: '{name}' is built in. Give the variant another name.")
            if base in lineage:
                raise UserError(f"params.yaml: {where}: '{base}' is a variant of itself. End on a built-in name.")
            lineage.insert(0, str(base))
        if name not in self.built_in:
            known = [*self.built_in, *(other for other, entry in self.entries.items() if "base" in entry)]
            hint = " A variant needs a `base:`." if name in self.entries else ""
            raise UserError(
                f"params.yaml: {where}: '{name}' is not among the {self.section}. {suggest(name, known)}{hint}"
            )
        return lineage

    def entries_along(self, lineage: list[str]) -> Iterator[tuple[str, str, dict[str, Any]]]:
        """Each name, its place in params.yaml, and its settings."""
        for name in lineage:
            values = {key: value for key, value in self.entries.get(name, {}).items() if key != "base"}
            yield name, f"{self.section}.{name}", values
