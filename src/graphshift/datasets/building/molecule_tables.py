"""Benchmarks that are published as a table of SMILES."""

import csv
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from graphshift.datasets.base import Source, Upstream
from graphshift.datasets.building.ogb_scoring import ogb_score
from graphshift.datasets.building.partitions import codes, fill
from graphshift.graphs.schema import PARTS, Schema
from graphshift.graphs.store import Graph
from graphshift.inputs.ogb_features import ATOMS_AND_BONDS
from graphshift.scoring.labels import GAP, is_known

MOLECULE_FIELDS: dict[str, Any] = {**ATOMS_AND_BONDS, "has_smiles": True}
MOLECULENET = "https://raw.githubusercontent.com/OpenDrugAI/AttentiveFP/dda6708342ffe255ded73c459ad64214a4615542/data"
Row = dict[str, str]


def table_rows(path: Path) -> list[Row]:
    with path.open(encoding="utf-8", newline="") as file:
        return [row | {"smiles": row["smiles"].strip()} for row in csv.DictReader(file)]


class MoleculeTable(Source):
    """A molecule with a wrong valence is kept, because RDKit's rules for that change between its versions."""

    def rows(self, downloads: Path) -> list[Row]:
        (file,) = self.upstream[0].files
        return table_rows(downloads / file)

    @abstractmethod
    def labelled(self, rows: list[Row]) -> Iterator[dict[str, Any]]:
        """For each row, the fields of its `Graph` that its SMILES does not give."""

    def graphs(self, downloads: Path, scratch: Path) -> Iterator[Graph]:
        from graphshift.inputs.molecules import molecule_graph  # planning need not wait for RDKit

        rows = self.rows(downloads)
        for row, fields in zip(rows, self.labelled(rows), strict=True):
            yield replace(molecule_graph(row["smiles"], any_valence=True), notes={}, **fields)

    def smiles(self, downloads: Path) -> list[str]:
        return [row["smiles"] for row in self.rows(downloads)]


class MoleculeNet(MoleculeTable):
    """A set of MoleculeNet (Wu et al., 2018), split 80, 10 and 10 by scaffold as OGB does (Hu et al., 2020)."""

    targets: ClassVar[tuple[str, ...]]  # columns
    classes: ClassVar[tuple[str, ...]] = ()
    ogb_name: ClassVar[str]

    def schema(self) -> Schema:
        endpoints, metric = self.targets if len(self.targets) > 1 else (), "roc_auc" if self.classes else "rmse"
        return Schema(classes=self.classes, metric=metric, endpoints=endpoints, **MOLECULE_FIELDS)

    def labelled(self, rows: list[Row]) -> Iterator[dict[str, Any]]:
        from graphshift.inputs.structures import structure_of

        structures = [structure_of(row["smiles"]) for row in rows]
        parts = fill(codes(structure and structure.scaffold for structure in structures), 0.1, 0.1, None)
        for row, part in zip(rows, parts.tolist(), strict=True):
            cells = [row[target] for target in self.targets]
            y = np.array([int(cell or GAP) for cell in cells] if self.classes else [float(cell) for cell in cells])
            yield {"y": y if len(y) > 1 else y.item(), "part": PARTS[part]}

    @classmethod
    def official_score(cls, y: np.ndarray, scores: np.ndarray) -> float:
        return ogb_score(cls.ogb_name, np.where(is_known(y), y, np.nan), scores)


def from_moleculenet(file: str, checksum: str) -> tuple[Upstream, ...]:
    """These copies are at a fixed commit, so their content cannot change."""
    return (Upstream(f"{MOLECULENET}/{file}", {f"moleculenet/{file}": checksum}),)
