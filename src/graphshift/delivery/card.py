"""model.json: all that a model folder says of itself. Its other files hold arrays."""

from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ValidationError

from graphshift.delivery.calibration import Calibration
from graphshift.errors import UserError
from graphshift.files import damaged, read_json, sha256_of, write_json
from graphshift.graphs.schema import Schema
from graphshift.graphs.store import Graph

CARD, NOVELTY, SPLIT_TABLE = "model.json", "novelty.safetensors", "split.csv"
FEATURE_NAMES = ("x", "edge_attr", "edge_weight")


class Member(BaseModel):
    method: str
    base: str
    backbone: str | None
    derived: dict[str, dict[str, Any]]  # the features to compute for each new graph, with their settings
    weight: float
    newer_built_ins: list[str] = []  # of `base` and `backbone`, the names that a plug-in may have too, but did not


class Card(BaseModel):
    method: str
    target: str | None
    smiles: str | None  # the column, if the user had to name it
    data: Schema
    features: dict[str, str]  # see `features_of`
    members: list[Member]
    calibration: Calibration | None
    training_graphs: int
    comparison: dict[str, Any]  # the scores before the refit, and why this method was chosen
    provenance: dict[str, Any]
    checks: dict[str, dict[str, Any]] = {}  # its predictions for a few SMILES, when it was made
    calibrations: list[Calibration | None] = []  # in place of `calibration`, if there are several end points
    reaches: list[float | None] = []  # for each end point, half the width of its interval, in spreads
    reading: dict[str, Any] = {}  # how the target was read, such as its unit and transform
    checksums: dict[str, str] = {}  # the SHA-256 of each file of arrays

    @property
    def feature_columns(self) -> list[str]:
        return [name for name, each in self.data.attributes.items() if each.level == "graph"]

    @property
    def targets(self) -> list[str]:
        """Empty for a model of the first release whose file had a default target."""
        names = [each["name"] for each in self.comparison.get("end_points", ())]
        return names or ([self.target] if self.target else [])

    @property
    def suffixes(self) -> list[str]:
        """Of each end point's columns."""
        return [f":{name}" for name in self.data.endpoints] or [""]

    @property
    def columns(self) -> list[str]:
        """Those that predicting adds. The first release's come first."""
        scores = ["prediction", "probability"] if self.data.classes else ["prediction"]
        bounded = [suffix for at, suffix in enumerate(self.suffixes) if self.reach_of(at) is not None]
        bounds = [name + suffix for suffix in bounded for name in ("lower", "upper")]
        return [*(name + suffix for suffix in self.suffixes for name in scores), "novelty", "error", *bounds]

    @property
    def number_columns(self) -> list[str]:
        texts = ("error", "prediction") if self.data.classes else ("error",)
        return [name for name in self.columns if name.partition(":")[0] not in texts]

    def reach_of(self, end_point: int) -> float | None:
        return self.reaches[end_point] if self.reaches else None

    def require_own_files(self, folder: Path) -> None:
        """A member of another model would load, and predict nonsense."""
        for name, checksum in self.checksums.items():
            if (folder / name).is_file() and sha256_of(folder / name) != checksum:
                raise damaged(folder / name, f"or from another model: it is not the file that {CARD} lists")

    def write(self, folder: Path) -> None:
        write_json(folder / CARD, self.model_dump(mode="json"))

    @classmethod
    def read(cls, folder: Path) -> "Card":
        if not (folder / CARD).is_file():
            inner = folder / "model"
            hint = f"Did you mean {inner}?" if (inner / CARD).is_file() else "`graphshift fit` makes one."
            raise UserError(f"{folder} is not a model folder: it has no {CARD}. {hint}")
        try:
            return cls.model_validate(read_json(folder / CARD))
        except ValidationError as error:
            raise damaged(folder / CARD, error.errors()[0]["msg"]) from None


def member_file(number: int) -> str:
    return f"member-{number}.safetensors"


def features_of(graph: Graph) -> dict[str, str]:
    """Such as {"x": "4 real"}: what a new graph must have in common with the training graphs."""
    present = {name: values for name in FEATURE_NAMES if (values := getattr(graph, name)) is not None}
    return {
        name: f"{np.prod(values.shape[1:], dtype=int)} {'real' if values.dtype.kind == 'f' else 'categorical'}"
        for name, values in present.items()
    }
