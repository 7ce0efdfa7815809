"""Methods, backbones and sources are found by file name, so adding one edits no list and moves no run key."""

import importlib
import importlib.util
import pkgutil
from pathlib import Path
from typing import Any

from graphshift.errors import UserError, suggest

PLUGIN_FILES: dict[str, Path] = {}  # the plug-ins that this process has loaded, by module name


class Registry:
    """The classes of some packages whose `name` is that of their file, with a hyphen for an underscore."""

    def __init__(self, kind: str, *packages: str, reserved: str = "", files: dict[str, str] | None = None) -> None:
        """`reserved` are the names of the first release. A user may have taken any later one, and then keeps it.

        `files` gives the file of a name that differs from it, and cannot change because stored paths hold it.
        """
        self.kind, self.packages, self.reserved, self.files = kind, packages, reserved.split(), files or {}
        self.plugged_in: dict[str, type] = {}

    def names(self) -> list[str]:
        folders = [folder for package in self.packages for folder in importlib.import_module(package).__path__]
        files = (file.name.replace("_", "-") for file in pkgutil.iter_modules(folders))
        return sorted({*filter(self.built_in, files), *self.files, *self.plugged_in})

    def __getitem__(self, name: str) -> Any:
        if found := self.plugged_in.get(name) or self.built_in(name):
            return found
        raise UserError(f"there is no {self.kind} '{name}'. {suggest(name, self.names())}")

    def is_taken(self, name: str) -> bool:
        """Whether a plug-in or a variant must do without this name."""
        return name in self.reserved or name in self.plugged_in

    def built_in(self, name: str) -> type | None:
        for package in self.packages if name and "." not in name else ():
            if importlib.util.find_spec(module := f"{package}.{self.files.get(name, name.replace('-', '_'))}"):
                for value in vars(importlib.import_module(module)).values():
                    if isinstance(value, type) and vars(value).get("name") == name:
                        return value
        return None


METHODS = Registry(
    "method",
    "graphshift.methods",
    "graphshift.estimators",
    reserved="asap attention ciga cvg dir ensemble erm forest gib gil groupdro gsat gsn irm topk vrex",
)
BACKBONES = Registry(
    "backbone",
    "graphshift.nn.backbones",
    reserved="arma child-sum-lstm gat gcn gin graph-lstm graphconv leconv n-ary-lstm plain pna",
)
SOURCES = Registry(
    "data source",
    "graphshift.datasets",
    reserved="cora cora-degree cora-links file graph-sst2 mnist75sp molhiv network spmotif spmotif-cor sst-trees",
)
DERIVED = Registry("derived feature", "graphshift.features", files={"shift": "shift_findings"})
