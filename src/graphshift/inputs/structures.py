"""What makes two molecules the same, or alike: their canonical SMILES, their parent and their scaffold."""

from rdkit import Chem, rdBase
from rdkit.Chem.MolStandardize import rdMolStandardize

from graphshift.inputs.base import Rejected, Structure
from graphshift.inputs.molecules import parse_smiles

# Counter-ions that can outweigh their parent. RDKit's own lists lack such common ones as maleate and citrate.
_COUNTER_IONS = {
    "acetate": "CC(=O)O",
    "benzoate": "OC(=O)c1ccccc1",
    "besylate": "OS(=O)(=O)c1ccccc1",
    "camsylate": "CC1(C)C2CCC1(CS(=O)(=O)O)C(=O)C2",
    "citrate": "OC(=O)CC(O)(CC(=O)O)C(=O)O",
    "dicyclohexylamine": "C1CCC(CC1)NC1CCCCC1",
    "fumarate and maleate": "OC(=O)C=CC(=O)O",
    "gluconate": "OCC(O)C(O)C(O)C(O)C(=O)O",
    "lactate": "CC(O)C(=O)O",
    "malate": "OC(=O)CC(O)C(=O)O",
    "meglumine": "CNCC(O)C(O)C(O)C(O)CO",
    "mesylate": "CS(=O)(=O)O",
    "napsylate": "OS(=O)(=O)c1ccc2ccccc2c1",
    "oxalate": "OC(=O)C(=O)O",
    "pamoate": "OC(=O)c1cc2ccccc2c(Cc2c(O)c(C(=O)O)cc3ccccc23)c1O",
    "picrate": "Oc1c(cc(cc1[N+](=O)[O-])[N+](=O)[O-])[N+](=O)[O-]",
    "picrylsulfonate": "OS(=O)(=O)c1c(cc(cc1[N+](=O)[O-])[N+](=O)[O-])[N+](=O)[O-]",
    "salicylate": "OC(=O)c1ccccc1O",
    "succinate": "OC(=O)CCC(=O)O",
    "tartrate": "OC(=O)C(O)C(O)C(=O)O",
    "tetrabutylammonium": "CCCC[N+](CCCC)(CCCC)CCCC",
    "tetraphenylborate": "c1ccccc1[B-](c1ccccc1)(c1ccccc1)c1ccccc1",
    "tosylate": "Cc1ccc(cc1)S(=O)(=O)O",
    "triflate": "OS(=O)(=O)C(F)(F)F",
    "trifluoroacetate": "OC(=O)C(F)(F)F",
    "tromethamine": "NC(CO)(CO)CO",
}
_COUNTER_ION_SMILES = frozenset(map(Chem.CanonSmiles, _COUNTER_IONS.values()))
_CARBON = Chem.MolFromSmarts("[#6]")
_UNCHARGER = rdMolStandardize.Uncharger()


def structure_of(smiles: str, has_stereo: bool = True) -> Structure | None:
    """None if it cannot be parsed. A wrong valence passes, because RDKit's rules for that change between versions."""
    try:
        molecule = parse_smiles(smiles, any_valence=True)
    except Rejected:
        return None
    return described(without_atom_maps(molecule, smiles), has_stereo=has_stereo)


def described(molecule: Chem.Mol, canonical: str | None = None, has_stereo: bool = True) -> Structure:
    """OGB's scaffolds keep their stereochemistry. Without it, mirror images share a scaffold."""
    with rdBase.BlockLogs():
        canonical = canonical or Chem.MolToSmiles(molecule)
        scaffold = Chem.MurckoDecompose(molecule)
        scaffold.UpdatePropertyCache(strict=False)
        Chem.FastFindRings(scaffold)
        return Structure(canonical, _parent(molecule, canonical), Chem.MolToSmiles(scaffold, isomericSmiles=has_stereo))


def without_atom_maps(molecule: Chem.Mol, smiles: str) -> Chem.Mol:
    """Atom maps, as in [CH3:1], number a molecule without changing it."""
    if ":" in smiles:
        for atom in molecule.GetAtoms():
            atom.SetAtomMapNum(0)
    return molecule


def parent_scaffold(structure: Structure, has_stereo: bool) -> str:
    if structure.parent == structure.smiles:
        return structure.scaffold
    return (structure_of(structure.parent, has_stereo) or structure).scaffold


def _parent(molecule: Chem.Mol, canonical: str) -> str:
    if not any(mark in canonical for mark in (".", "+", "-")):
        return canonical
    try:
        fragments = Chem.GetMolFrags(molecule, asMols=True) if "." in canonical else [molecule]
        organic = [_UNCHARGER.uncharge(each) for each in fragments if each.HasSubstructMatch(_CARBON)]
    except (ValueError, RuntimeError):  # of a molecule with a wrong valence
        return canonical

    def rank(fragment: Chem.Mol) -> tuple[bool, int, str]:
        is_listed = len(organic) > 1 and Chem.MolToSmiles(fragment, isomericSmiles=False) in _COUNTER_ION_SMILES
        return not is_listed, fragment.GetNumHeavyAtoms(), Chem.MolToSmiles(fragment)

    return max(map(rank, organic))[-1] if organic else canonical
