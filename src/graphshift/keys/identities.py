"""What stands for the code in a key.

A hash of the source would discard every run at every refactoring. So `identities.json` records each part's source
hash in this release, and its *identity*, which changes only when a release changes the part's behaviour. A key holds
the identity while the source is as recorded, and the source's own hash once somebody has edited it.

The first release hashed a flat map from module names to source hashes. `first_release.json` keeps that map, never
changes, and is what the identity `FIRST` stands for.
"""

import ast
import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from graphshift.keys.digests import digest
from graphshift.keys.parts import PLUGIN_INTERFACE, Part, decides_results, reachable
from graphshift.keys.syntax import imports_of, syntax_digest
from graphshift.registry import BACKBONES, METHODS, PLUGIN_FILES

TABLE = Path(__file__).with_name("identities.json")
FIRST = "0.1.0"


@cache
def table() -> dict[str, Any]:
    return json.loads(TABLE.read_bytes())


@cache
def first_release() -> dict[str, dict[str, list[str]]]:
    """`parts`: each one's modules. `modules`: each one's hash, then its imports. `settings`: each class's fields."""
    sections = json.loads(TABLE.with_name("first_release.json").read_bytes())
    return {section: {name: words.split() for name, words in rows.items()} for section, rows in sections.items()}


def code_digest(parts: Iterable[Part]) -> str:
    entries: dict[str, str] = {}
    for name, identity in identities(parts).items():
        if identity == FIRST:
            entries |= _first_entries(name)
        else:
            entries[name.removesuffix(".py") if name.endswith(".py") else f"part {name}"] = identity
    return digest(entries)


def identities(parts: Iterable[Part]) -> dict[str, str]:
    """By the name of the part, or of a plug-in's file. A plug-in brings in all that it imports."""
    parts = list(parts)
    ours = [part for part in parts if not part.is_plug_in]
    imported = reachable([part.roots[0] for part in parts if part.is_plug_in], _imports_of_plug_in)
    plugged_in = {f"{module}.py": syntax_digest(_tree_of(module)) for module in imported if module in PLUGIN_FILES}
    for module in sorted(filter(decides_results, imported), key=lambda module: module not in PLUGIN_INTERFACE.roots):
        if not any(module in part.modules() for part in ours):
            ours.append(_part_at(module))
    return {part.name: _identity(part) for part in ours} | plugged_in


def _identity(part: Part) -> str:
    source, row = part.source_digest(), table()["parts"].get(part.name)
    return row["identity"] if row and row["source"] == source else source


def _first_entries(part: str) -> dict[str, str]:
    modules = first_release()["modules"]
    reached = reachable(first_release()["parts"][part], lambda module: modules[module][1:])
    return {f"graphshift.{module}": modules[module][0] for module in reached}


def _tree_of(plug_in: str) -> ast.AST:
    """Whole, with its annotations and messages, because that is how the keys of users' runs hold it."""
    return ast.parse(PLUGIN_FILES[plug_in].read_bytes())


def _imports_of_plug_in(module: str) -> list[str]:
    return imports_of(_tree_of(module)) if module in PLUGIN_FILES else []


def _part_at(module: str) -> Part:
    package, _, file = module.rpartition(".")
    for registry in (METHODS, BACKBONES):
        if package in registry.packages and registry.built_in(name := file.replace("_", "-")):
            return Part(f"{registry.kind} {name}", (module,))
    return PLUGIN_INTERFACE if module in PLUGIN_INTERFACE.roots else Part(module, (module,))
