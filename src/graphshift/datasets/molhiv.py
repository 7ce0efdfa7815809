"""ogbg-molhiv (Wu et al., 2018; Hu et al., 2020), read straight from OGB's CSV files.

OGB's own loader prompts on stdin, goes online and caches pickles, and featurising the SMILES anew would change some
molecules, because RDKit has changed.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from graphshift.datasets.base import Source, Upstream
from graphshift.datasets.building.molecule_tables import table_rows
from graphshift.datasets.building.ogb_scoring import ogb_score
from graphshift.graphs.schema import Part, Schema
from graphshift.graphs.store import Graph
from graphshift.inputs.ogb_features import ATOMS_AND_BONDS

SPLIT_FILES: dict[Part, str] = {"train": "train", "val": "valid", "test": "test"}
CHECKSUMS = {
    "raw/edge-feat": "a59f5bcf890de811555f5d3819a96f713b4f8b6204801f286991c197afacf836",
    "raw/edge": "d279b2d408f553cdc6e8ff9712e8eb52ee8831e6f63d29431812e27bca119389",
    "raw/graph-label": "88f950d08c606556cca1c1ffef05229f46d64043ad7fa617e8938a3ae9779993",
    "raw/node-feat": "1e875d13c6442622d2b4f3763e7b0ef48cf2c769828b087ef0efe91c3bdb574b",
    "raw/num-edge-list": "fa058f23514328fd69bc9c4c31fd8f5938c4ce18726855489d0c0e2dfeaddd37",
    "raw/num-node-list": "e26f7e29de4a3985c7f47482838c62f870c90c4d01871c57bfeae1b8d993a24b",
    "split/scaffold/test": "27485729d83edd6f47eb3b8daff69fdb32c9df6b36b17204ef87f8dc1a30eab1",
    "split/scaffold/train": "9f1e46e77897b3de3d19452cbd47c312e2844a0ec664c1c9dc897c10d12e42f0",
    "split/scaffold/valid": "eaf4d6b4630f9e689d2b203669674d0dc309673319e8ac32daa9e9ca90e2e1fa",
}


class Molhiv(Source):
    """41,127 molecules of an HIV screen, split by scaffold."""

    name = "molhiv"
    upstream = (
        Upstream(
            "http://snap.stanford.edu/ogb/data/graphproppred/csv_mol_download/hiv.zip",
            {f"ogbg_molhiv/{table}.csv.gz": checksum for table, checksum in CHECKSUMS.items()},
            zip_folder="hiv",
        ),
    )
    smiles_upstream = (  # MoleculeNet's table, whose rows are in OGB's order
        Upstream(
            "https://deepchemdata.s3-us-west-1.amazonaws.com/datasets/HIV.csv",
            {"hiv/HIV.csv": "9ffa7fe57dc86c342627ee1d5255e937e2ab812393c73c4d16c697022f6e1d22"},
        ),
    )

    def schema(self) -> Schema:
        return Schema(
            classes=("inactive", "active"),
            metric="roc_auc",
            has_smiles=True,
            **ATOMS_AND_BONDS,
        )

    def graphs(self, downloads: Path, scratch: Path) -> Iterator[Graph]:
        def read(table: str) -> np.ndarray:
            return np.loadtxt(downloads / "ogbg_molhiv" / f"{table}.csv.gz", np.int32, delimiter=",")

        def by_molecule(table: str, counts: str) -> list[np.ndarray]:
            return np.split(read(table), np.cumsum(read(counts))[:-1])

        part_of = {row: part for part, file in SPLIT_FILES.items() for row in read(f"split/scaffold/{file}").tolist()}
        molecules = zip(
            by_molecule("raw/node-feat", "raw/num-node-list"),
            by_molecule("raw/edge", "raw/num-edge-list"),
            by_molecule("raw/edge-feat", "raw/num-edge-list"),
            read("raw/graph-label").tolist(),
            strict=True,
        )
        for row, (atoms, bonds, bond_features, label) in enumerate(molecules):
            yield Graph(
                x=atoms.astype(np.uint8),
                edge_index=np.vstack([bonds, bonds[:, ::-1]]).T,
                edge_attr=np.vstack([bond_features, bond_features]).astype(np.uint8),
                y=label,
                part=part_of[row],
            )

    def smiles(self, downloads: Path) -> list[str]:
        return [row["smiles"] for row in table_rows(downloads / "hiv/HIV.csv")]

    @classmethod
    def official_score(cls, y: np.ndarray, scores: np.ndarray) -> float:
        return ogb_score("ogbg-molhiv", y, scores)
