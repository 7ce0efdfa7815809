"""A molecule's descriptors and fingerprints, by RDKit."""

from pathlib import Path

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem import Descriptors, rdFingerprintGenerator, rdReducedGraphs

from graphshift.inputs.molecules import FINGERPRINT_SIZE

# Listed by name, so that a later RDKit with more of them leaves a model's inputs alone. Ipc overflows, and is left out.
NAMES = Path(__file__).with_name("descriptor_names.txt").read_text(encoding="utf-8").split()
ERG_SIZE = 315
_FUNCTIONS = dict(Descriptors.descList)
_ROLES = rdFingerprintGenerator.GetMorganFeatureAtomInvGen()
_FINGERPRINTS = {
    "ecfp": rdFingerprintGenerator.GetMorganGenerator(2, fpSize=FINGERPRINT_SIZE),
    "fcfp": rdFingerprintGenerator.GetMorganGenerator(2, fpSize=FINGERPRINT_SIZE, atomInvariantsGenerator=_ROLES),
    "pairs": rdFingerprintGenerator.GetAtomPairGenerator(fpSize=FINGERPRINT_SIZE),
}
_FAILURES = (ArithmeticError, LookupError, RuntimeError, ValueError)


def described(molecule: Chem.Mol) -> dict[str, np.ndarray]:
    """`descriptors` [215], with NaN for a failure; `erg` [315]; and each fingerprint [2048], in bytes."""
    with rdBase.BlockLogs():
        erg = _erg(molecule)
        counts = {name: each.GetCountFingerprintAsNumPy(molecule) for name, each in _FINGERPRINTS.items()}
        values = np.array([_descriptor(name, molecule) for name in NAMES])
    values[~(np.abs(values) < 1e30)] = np.nan
    fingerprints = {name: np.minimum(each, 255).astype(np.uint8) for name, each in counts.items()}
    return {"descriptors": values.astype(np.float32), "erg": erg.astype(np.float32), **fingerprints}


def _erg(molecule: Chem.Mol) -> np.ndarray:
    """Stiefl et al. (2006). On a copy, because distances that other features leave behind would change it."""
    fresh = Chem.Mol(molecule)
    fresh.ClearComputedProps(includeRings=False)
    try:
        return rdReducedGraphs.GetErGFingerprint(fresh)
    except _FAILURES:
        return np.zeros(ERG_SIZE)


def _descriptor(name: str, molecule: Chem.Mol) -> float:
    try:
        return float(_FUNCTIONS[name](molecule))
    except _FAILURES:
        return np.nan
