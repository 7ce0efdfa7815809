"""The scaffold of a molecule of which only the graph is at hand, with OGB's features."""

from rdkit import Chem

from graphshift.graphs.store import Graph

BOND_TYPES = [getattr(Chem.BondType, name) for name in ("SINGLE", "DOUBLE", "TRIPLE", "AROMATIC", "OTHER")]


def scaffold_of(graph: Graph) -> str:
    """Bemis and Murcko's, as a canonical text of its elements and bonds. Charges and stereochemistry do not count."""
    assert graph.edge_attr is not None
    molecule = Chem.RWMol()
    for code in graph.x[:, 0].tolist():
        atom = Chem.Atom((code + 1) % 119)  # the last code stands for any other atom, which is RDKit's number 0
        atom.SetNoImplicit(True)
        molecule.AddAtom(atom)
    for begin, end, code in zip(*graph.edge_index.tolist(), graph.edge_attr[:, 0].tolist(), strict=True):
        if begin < end:
            molecule.AddBond(begin, end, BOND_TYPES[code])
    Chem.FastFindRings(molecule)
    scaffold = Chem.MurckoDecompose(molecule)
    for atom in map(scaffold.GetAtomWithIdx, range(scaffold.GetNumAtoms())):  # RDKit caps some cuts with a hydrogen
        atom.SetNumExplicitHs(0)
        atom.SetNoImplicit(True)
    scaffold.UpdatePropertyCache(strict=False)
    Chem.FastFindRings(scaffold)
    return Chem.MolToSmiles(scaffold)
