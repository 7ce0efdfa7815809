"""From SMILES to a graph with OGB's features (Hu et al., 2020) and a Morgan count fingerprint."""

import re
from typing import Any

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem import rdFingerprintGenerator

from graphshift.graphs.store import Graph
from graphshift.inputs import limits
from graphshift.inputs.base import Rejected
from graphshift.inputs.cells import clean, has_smiles_letters

FINGERPRINT_SIZE = 2048
_MORGAN = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=FINGERPRINT_SIZE)


def _codes(kind: Any, names: str) -> dict[Any, int]:
    return {kind.names[name]: code for code, name in enumerate(names.split())}


# A value that is not listed takes the last code of its vocabulary.
_CHIRALITY = _codes(Chem.ChiralType, "CHI_UNSPECIFIED CHI_TETRAHEDRAL_CW CHI_TETRAHEDRAL_CCW CHI_OTHER")
_HYBRIDISATION = _codes(Chem.HybridizationType, "SP SP2 SP3 SP3D SP3D2")
_BOND_TYPE = _codes(Chem.BondType, "SINGLE DOUBLE TRIPLE AROMATIC")
_BOND_STEREO = _codes(Chem.BondStereo, "STEREONONE STEREOZ STEREOE STEREOCIS STEREOTRANS")
_ELEMENT = {number: number - 1 for number in range(1, 119)}
_CHARGE = {charge: charge + 5 for charge in range(-5, 6)}


def molecule_graph(smiles: str, any_valence: bool = False) -> Graph:
    """Of the molecule as it is written. Raises `Rejected`."""
    return graph_of(parse_smiles(smiles, any_valence))


def graph_of(molecule: Chem.Mol) -> Graph:
    """x is [atoms, 9] and edge_attr [2 bonds, 3], as from ogb's `smiles2graph`."""
    atoms: list[int] = []
    for atom in map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms())):  # `GetAtoms` is slower
        atoms += (
            _ELEMENT.get(atom.GetAtomicNum(), 118),
            _CHIRALITY.get(atom.GetChiralTag(), 4),
            min(atom.GetTotalDegree(), 11),
            _CHARGE.get(atom.GetFormalCharge(), 11),
            min(atom.GetTotalNumHs(), 9),
            min(atom.GetNumRadicalElectrons(), 5),
            _HYBRIDISATION.get(atom.GetHybridization(), 5),
            atom.GetIsAromatic(),
            atom.IsInRing(),
        )
    ends: list[int] = []
    bonds: list[int] = []
    for bond in map(molecule.GetBondWithIdx, range(molecule.GetNumBonds())):
        begin, end = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
        ends += (begin, end, end, begin)
        bonds += 2 * (
            _BOND_TYPE.get(bond.GetBondType(), 4),
            _BOND_STEREO.get(bond.GetStereo(), 5),
            bond.GetIsConjugated(),
        )
    return Graph(
        x=np.frombuffer(bytearray(atoms), np.uint8).reshape(-1, 9),
        edge_index=np.array(ends, np.int32).reshape(-1, 2).T,
        edge_attr=np.frombuffer(bytearray(bonds), np.uint8).reshape(-1, 3),
        y=0,
        notes={"fingerprint": fingerprint_of(molecule)},
    )


def outline_of(molecule: Chem.Mol) -> Graph:
    """Its fingerprint on a graph without nodes, for a model that reads no atoms or bonds."""
    nothing = np.empty((0, 9), np.uint8), np.empty((2, 0), np.int32)
    return Graph(*nothing, y=0, notes={"fingerprint": fingerprint_of(molecule)})


def fingerprint_of(molecule: Chem.Mol) -> np.ndarray:
    return np.minimum(_MORGAN.GetCountFingerprintAsNumPy(molecule), 255).astype(np.uint8)


def parse_smiles(smiles: str, any_valence: bool = False) -> Chem.Mol:
    """Raises `Rejected`, with RDKit's reason where it has one."""
    text = clean(smiles)
    if not text:
        raise Rejected("the SMILES is empty")
    if len(text) > limits.SMILES_CHARACTERS:
        raise Rejected(f"the SMILES is longer than the limit of {limits.SMILES_CHARACTERS:,} characters")
    if not has_smiles_letters(text):  # RDKit would read `CC O` as ethane, named O
        raise Rejected(f"{text[:40]!r} is not a SMILES" + (": it holds a space" if " " in text else ""))
    with rdBase.BlockLogs():
        # Sanitising is what takes long, so a text that could hold too many atoms is counted before that.
        if len(text) > limits.ATOMS and _unsanitised(text).GetNumAtoms() > limits.ATOMS:
            raise Rejected(f"the molecule has more than the limit of {limits.ATOMS:,} atoms")
        if (molecule := Chem.MolFromSmiles(text)) is not None:
            return molecule
        molecule = _unsanitised(text)
        steps = Chem.SANITIZE_ALL ^ Chem.SANITIZE_PROPERTIES if any_valence else Chem.SANITIZE_ALL
        try:
            molecule.UpdatePropertyCache(strict=False)
            Chem.SanitizeMol(molecule, steps)
        except (ValueError, RuntimeError) as error:
            raise Rejected(f"RDKit: {' '.join(str(error).split())}") from None
    if not any_valence:
        raise Rejected("RDKit cannot read this SMILES")
    return molecule


def _unsanitised(text: str) -> Chem.Mol:
    if (molecule := Chem.MolFromSmiles(text, sanitize=False)) is not None:
        return molecule
    with rdBase.CaptureErrorLog() as log:
        Chem.MolFromSmiles(text, sanitize=False)
    raise Rejected(f"RDKit: {_first_complaint(log.messages)}")


def _first_complaint(log: str) -> str:
    """The first line of RDKit's log, without its time and its copy of the input."""
    line = re.sub(r"^\[[\d:]+\]\s*(ERROR: )?", "", log.strip().partition("\n")[0])
    return re.split(r" for input| while parsing", line)[0].strip() or "it cannot be parsed"
