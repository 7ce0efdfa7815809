"""All that is wanted of a SMILES, from one parse."""

from rdkit import Chem

from graphshift.graphs.schema import Standardising
from graphshift.graphs.store import Graph
from graphshift.inputs.base import Rejected, Structure
from graphshift.inputs.molecules import graph_of, parse_smiles
from graphshift.inputs.standardising import respelt
from graphshift.inputs.structures import described, structure_of, without_atom_maps


def for_training(smiles: str, how: Standardising) -> tuple[Graph | Rejected, Structure | None]:
    """A molecule that is refused only for a valence has a structure too, with which it holds its place in a split."""
    try:
        if how == "none":
            molecule = parse_smiles(smiles)
            return graph_of(molecule), described(without_atom_maps(molecule, smiles))
        molecule, canonical, _ = respelt(without_atom_maps(parse_smiles(smiles), smiles), how, smiles)
        return graph_of(molecule), described(molecule, canonical, has_stereo=False)
    except Rejected as reason:
        return reason, structure_of(smiles, has_stereo=how == "none")


def for_predicting(smiles: str, how: Standardising) -> Chem.Mol:
    """Even without standardising, the atoms take their canonical order. Raises `Rejected`."""
    return respelt(without_atom_maps(parse_smiles(smiles), smiles), how, smiles).molecule


def written_numbers(smiles: str, how: Standardising) -> list[int]:
    """For each atom of `for_predicting`, its number in `smiles`, as RDKit counts them from 0."""
    written = without_atom_maps(parse_smiles(smiles), smiles)
    for atom in written.GetAtoms():
        atom.SetIntProp("written", atom.GetIdx())
    molecule, _, source = respelt(written, how, smiles)
    if source is None:
        return list(range(molecule.GetNumAtoms()))
    order = source.GetPropsAsDict(includePrivate=True, includeComputed=True)["_smilesAtomOutputOrder"]
    return [source.GetAtomWithIdx(at).GetIntProp("written") for at in order]
