"""DrugOOD's `lbap-core-ec50-assay` (Ji et al., 2023), as Yang et al. (2022) built it from ChEMBL 29."""

import csv
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from graphshift.datasets.base import Upstream
from graphshift.datasets.building.molecule_tables import MOLECULE_FIELDS, MoleculeTable, Row
from graphshift.graphs.schema import Column, Schema

ASSAYS = 194  # 47 train, 46 validate and 101 test
PARTS = {"train": "train", "ood_val": "val", "ood_test": "test"}


def as_table(download: Path) -> Path:
    """DrugOOD's JSON, as the table that a mirror holds."""
    split, table = json.loads(download.read_bytes())["split"], download.with_suffix(".csv")
    rows = [
        (each["smiles"], each["cls_label"], each["domain_id"], PARTS[part]) for part in PARTS for each in split[part]
    ]
    with table.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([("smiles", "active", "assay", "split"), *rows])
    return table


class DrugOODEC50Assay(MoleculeTable):
    """Whether 9,602 molecules of ChEMBL are active by EC50. Validation and test come from other assays."""

    name = "drugood-ec50-assay"
    upstream = (
        Upstream(
            "https://raw.githubusercontent.com/yangnianzu0515/MoleOOD/e18aec70452776278d65767644ed21c4d04ef1a4"
            "/drugood/data/ec50/lbap_core_ec50_assay.json",
            {"drugood/ec50_assay.csv": "b9978285a10a9bd9e8bf0cdc94172f56b08033444ea369ab1b17299a02d36a1a"},
            convert=as_table,
        ),
    )

    def schema(self) -> Schema:
        columns = {"assay": Column(values=tuple(map(str, range(ASSAYS))))}
        return Schema(classes=("inactive", "active"), metric="roc_auc", columns=columns, **MOLECULE_FIELDS)

    def labelled(self, rows: list[Row]) -> Iterator[dict[str, Any]]:
        for row in rows:
            yield {"y": int(row["active"]), "part": row["split"], "columns": {"assay": int(row["assay"])}}
