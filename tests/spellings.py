"""Other ways to write a molecule."""

import numpy as np
from rdkit import Chem
from rdkit.Chem import AllChem

# Stereocentres in chains and rings, double bonds, charges, salts, and groups that RDKit's cleanup rewrites.
AWKWARD = [
    "N[C@@H](Cc1c[nH]c2ccccc12)C(=O)O",
    "C[C@H]1CC[C@@H](C(C)(C)O)CC1",
    "OC[C@H]1O[C@@H](O)[C@H](O)[C@@H](O)[C@@H]1O",
    "C/C=C\\C=C\\C(=O)NCc1ccncc1",
    "C[N+](C)(C)C[C@H](O)CC(=O)[O-]",
    "CN1[C@H]2CC[C@@H]1C[C@H](OC(=O)c1ccccc1)C2.Cl",
    "C[S@](=O)c1ccc([N+](=O)[O-])cc1",
    "O=C([O-])c1ccc(S(=O)(=O)O)cc1.[Na+]",
    "OC(=O)Cc1ccccc1.[Na]",
    "Cc1cc(=O)[nH]c(N)n1",
]


def respellings(smiles, seed):
    """In another order of atoms: as it is, in Kekulé form, and with every hydrogen written."""
    molecule = shuffled(smiles, seed)
    kekulised = Chem.Mol(molecule)
    Chem.Kekulize(kekulised, clearAromaticFlags=True)
    return [Chem.MolToSmiles(each, canonical=False) for each in (molecule, kekulised, Chem.AddHs(molecule))]


def shuffled(smiles, seed):
    molecule = Chem.MolFromSmiles(smiles)
    return Chem.RenumberAtoms(molecule, np.random.default_rng(seed).permutation(molecule.GetNumAtoms()).tolist())


def write_sdf(path, smiles, seed):
    """Each molecule twice: drawn flat with wedges, and in space with its hydrogens."""
    with Chem.SDWriter(str(path)) as writer:
        for each in smiles:
            flat, solid = shuffled(each, seed), Chem.AddHs(shuffled(each, seed + 1))
            AllChem.Compute2DCoords(flat)
            AllChem.EmbedMolecule(solid, randomSeed=seed)
            writer.write(flat)
            writer.write(solid)
    return path
