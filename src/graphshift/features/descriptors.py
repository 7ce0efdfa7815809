"""What the Gaussian process and the boosted trees see of a molecule."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from graphshift.features.base import Computed, Derivation
from graphshift.parallel import in_parallel
from graphshift.progress import progress

MOLECULES_AT_ONCE = 64


class Descriptors(Derivation):
    """RDKit's descriptors, the ErG pharmacophore, and the count fingerprints `ecfp`, `fcfp` and `pairs`."""

    name = "descriptors"
    reads_smiles = True

    @staticmethod
    def from_smiles(smiles: Sequence[str]) -> Computed:
        from graphshift.inputs.describing import described  # planning need not wait for RDKit
        from graphshift.inputs.molecules import parse_smiles

        def describe(chunk: list[str]) -> list[dict[str, np.ndarray]]:
            return [described(parse_smiles(each, any_valence=True)) for each in chunk]

        rows = in_parallel(describe, smiles, MOLECULES_AT_ONCE)
        return _stacked(list(progress(rows, description="Describing", total=len(smiles), unit=" molecules")))

    @staticmethod
    def from_molecules(molecules: Sequence[Any]) -> Computed:
        from graphshift.inputs.describing import described

        return _stacked(list(map(described, molecules)))


def _stacked(rows: list[dict[str, np.ndarray]]) -> Computed:
    arrays = {name: np.stack([row[name] for row in rows]) for name in rows[0]}
    return Computed(arrays, {"level": "note"}, {"rows": len(rows)})
