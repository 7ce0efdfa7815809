"""How much each atom matters to a prediction: how far it falls when that atom becomes a blank one."""

import numpy as np
from rdkit import Chem

from graphshift.delivery.queries import Prepared, Query
from graphshift.delivery.scorer import Scorer
from graphshift.features.base import Computed


def contributions(scorer: Scorer, whole: Prepared, query: Query, end_point: int) -> np.ndarray:
    """[atoms]: of the estimate, of the positive class's probability, or with more classes of the likeliest one's.

    Every feature is computed again. The values are sensitivities, and do not add up to the prediction.
    """
    blanked = (masked(whole.molecule, atom) for atom in range(whole.molecule.GetNumAtoms()))
    variants = [scorer.prepared(Query(each, query.values)) for each in blanked]
    values = scorer.values([whole, *(each for each in variants if isinstance(each, Prepared))], _as_first)[0][end_point]
    followed = values[:, 1 if len(scorer.classes) == 2 else values[0].argmax()]
    return followed[0] - followed[1:]


def _as_first(features: Computed) -> Computed:
    """A dummy atom has no charge, so twelve descriptors fail. Were they not kept, every atom would get that effect."""
    if (values := features.arrays.get("descriptors")) is not None:
        np.copyto(values, values[0].copy(), where=np.isnan(values))
    return features


def masked(molecule: Chem.Mol, number: int) -> Chem.Mol:
    """The atom becomes a dummy, and keeps its bonds and its aromatic flag, so that no ring opens."""
    copy = Chem.Mol(molecule, quickCopy=True)  # without the descriptors that RDKit keeps in a molecule
    copy.ClearComputedProps(includeRings=False)
    atom = copy.GetAtomWithIdx(number)
    atom.SetAtomicNum(0)
    atom.SetFormalCharge(0)
    atom.SetIsotope(0)
    atom.SetNumExplicitHs(0)
    atom.SetNoImplicit(True)
    copy.UpdatePropertyCache(strict=False)
    return copy
