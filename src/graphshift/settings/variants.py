"""Variants: a method or data set under a new name, with some settings changed."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from graphshift.errors import UserError, suggest
from graphshift.registry import Registry
from graphshift.settings.grids import grid_points
from graphshift.settings.shipped import shipped_entries

Entries = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class Entry:
    name: str
    place: str  # in params.yaml
    base: str | None
    values: dict[str, Any]
    is_shipped: bool


class Family:
    """The `methods:` or `datasets:` section of params.yaml, over the shipped variants and the built-in names.

    A name that the user defines wins. An entry without a `base` changes what its name already stands for.
    """

    def __init__(self, section: str, entries: Entries, registry: Registry) -> None:
        self.section, self.registry = section, registry
        self.built_in = registry.names()
        self.entries: dict[str, list[Entry]] = {}
        self.grids: dict[str, list[str]] = {}
        shipped = {name: entry for name, entry in shipped_entries(section).items() if name not in registry.plugged_in}
        self._add(shipped, is_shipped=True)
        self._add(entries, is_shipped=False)

    def lineage(self, name: str, where: str | None) -> list[str]:
        """The built-in name, then each variant down to `name`, which params.yaml mentions at `where`, if at all."""
        lineage = [name]
        while (base := self.base_of(name := lineage[0])) is not None:
            where = f"{self.section}.{name}.base"
            if self.registry.is_taken(name):
                raise UserError(f"params.yaml: {where}: '{name}' is built in. Give the variant another name.")
            if base in lineage:
                raise UserError(f"params.yaml: {where}: '{base}' is a variant of itself. End on a built-in name.")
            lineage.insert(0, base)
        if name not in self.built_in:
            known = [*self.built_in, *filter(self.base_of, self.entries)]
            hint = " A variant needs a `base:`." if name in self.entries else ""
            place = f"params.yaml: {where}: " if where else ""
            raise UserError(f"{place}'{name}' is not among the {self.section}. {suggest(name, known)}{hint}")
        return lineage

    def base_of(self, name: str) -> str | None:
        return self.entries[name][0].base if name in self.entries else None

    def entries_along(self, lineage: list[str], is_shipped: bool) -> list[Entry]:
        """What graphshift sets for a built-in name applies only where the study `is_shipped`, or based on one."""
        entries = (entry for name in lineage for entry in self.entries.get(name, ()))
        return [entry for entry in entries if is_shipped or entry.base or not entry.is_shipped]

    def own_entries(self) -> list[Entry]:
        return [entry for entries in self.entries.values() for entry in entries if not entry.is_shipped]

    def expanded(self, names: Iterable[str]) -> list[str]:
        """In a study's list, a name with a grid stands for all of its variants."""
        return list(dict.fromkeys(point for name in names for point in self.grids.get(name, [name])))

    def _add(self, entries: Entries, is_shipped: bool) -> None:
        points, written, grids = [], [], {}
        for name, entry in entries.items():
            values, place = dict(entry), f"{self.section}.{name}"
            if "grid" in values and not self._has_a_setting_grid(name, entries):
                grids[name] = grid_points(name, values.pop("grid"), values.pop("names", None), place)
                points += [Entry(point, f"{place}.grid", name, each, is_shipped) for point, each in grids[name].items()]
            base = values.pop("base", None)
            written.append(Entry(name, place, None if base is None else str(base), values, is_shipped))
        for each in (*points, *written):
            if each.base is None:
                self.entries.setdefault(each.name, []).append(each)
            else:
                self.entries[each.name] = [each]
                self.grids.pop(each.name, None)
        self.grids |= {name: list(variants) for name, variants in grids.items()}

    def _has_a_setting_grid(self, name: str, entries: Entries) -> bool:
        """A plug-in may have a setting of that name, and then keeps it."""
        for _ in entries:
            name = str(entries.get(name, {}).get("base", name))
        return name in self.registry.plugged_in and "grid" in self.registry[name].Settings.model_fields
