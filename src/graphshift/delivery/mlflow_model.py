"""The file `MLmodel`, which makes a model folder an MLflow model. It is plain YAML, so writing it needs no MLflow."""

import json
import platform
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from graphshift.delivery.card import Card
from graphshift.files import write_text
from graphshift.registry import BACKBONES, METHODS

MLMODEL, PLUGINS = "MLmodel", "plugins"
LOADER = "graphshift.delivery.mlflow_loader"  # stored models name it, so it never moves
SMILES = "smiles"


def make_loadable(folder: Path, plugins: Iterable[str] = ()) -> None:
    """If the model needs a plug-in, `plugins` are copied into the folder, and MLflow runs them when it loads it."""
    card = Card.read(folder)
    files = [Path(file) for file in plugins] if _needs_a_plugin(card) else []
    for file in files:
        (folder / PLUGINS).mkdir(exist_ok=True)
        shutil.copyfile(file, folder / PLUGINS / file.name)
    flavor = {
        "loader_module": LOADER,
        "python_version": card.provenance.get("python", platform.python_version()),
        "code": PLUGINS if files else None,
        "config": {"plugins": [], "own_plugins": [file.name for file in files]},
    }
    signature = {"inputs": json.dumps(_inputs(card)), "outputs": json.dumps(_outputs(card))}
    write_text(folder / MLMODEL, yaml.safe_dump({"flavors": {"python_function": flavor}, "signature": signature}))


def _needs_a_plugin(card: Card) -> bool:
    return any(
        name and name not in (*registry.reserved, *member.newer_built_ins)
        for member in card.members
        for registry, name in ((METHODS, member.base), (BACKBONES, member.backbone))
    )


def _inputs(card: Card) -> list[dict[str, Any]]:
    """A column of SMILES, or one for each of a PyG graph's arrays; and one for each further feature."""
    further = [_column(name, "double", 2 * (each.level != "graph")) for name, each in card.data.attributes.items()]
    if card.data.molecules:
        return [_column(SMILES, "string"), *further]
    columns = [_column("edge_index", "long", dimensions=2)]
    for name, kind in card.features.items():
        columns.append(_column(name, "double" if kind.endswith("real") else "long", 1 if name == "edge_weight" else 2))
    return columns + further


def _outputs(card: Card) -> list[dict[str, Any]]:
    """All but `error` are empty in a row that has one."""
    kinds = {name: "double" if name in card.number_columns else "string" for name in card.columns}
    return [_column(name, kind) | {"required": name == "error"} for name, kind in kinds.items()]


def _column(name: str, kind: str, dimensions: int = 0) -> dict[str, Any]:
    described: dict[str, Any] = {"type": kind}
    for _ in range(dimensions):
        described = {"type": "array", "items": described}
    return described | {"name": name, "required": True}
