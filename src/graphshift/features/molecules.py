"""The SMILES and fingerprints of a built-in set of molecules. They lie beside its store, whose key they leave alone."""

from collections.abc import Sequence

import numpy as np

from graphshift.features.base import Computed, Derivation


class Molecules(Derivation):
    name = "molecules"
    reads_smiles = True

    @staticmethod
    def from_smiles(smiles: Sequence[str]) -> Computed:
        from graphshift.inputs.molecules import fingerprint_of, parse_smiles  # planning need not wait for RDKit

        fingerprints = np.stack([fingerprint_of(parse_smiles(each, any_valence=True)) for each in smiles])
        return Computed({"fingerprint": fingerprints}, {"level": "note", "smiles": list(smiles)}, {"rows": len(smiles)})
