"""From SMILES to a graph with OGB's features (Hu et al., 2020) and a Morgan count fingerprint."""

import re
from collections.abc import Callable, Iterable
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


class _Codes(dict[Any, int]):
    """A vocabulary. A value that is not listed takes the last code."""

    def __init__(self, values: Iterable[Any]) -> None:
        super().__init__((value, code) for code, value in enumerate(values))

    def __missing__(self, value: Any) -> int:
        return len(self)


def _named(kind: Any, names: str) -> _Codes:
    return _Codes(kind.names[name] for name in names.split())


_ATOM_FEATURES: dict[Callable[..., Any], _Codes] = {
    Chem.Atom.GetAtomicNum: _Codes(range(1, 119)),
    Chem.Atom.GetChiralTag: _named(Chem.ChiralType, "CHI_UNSPECIFIED CHI_TETRAHEDRAL_CW CHI_TETRAHEDRAL_CCW CHI_OTHER"),
    Chem.Atom.GetTotalDegree: _Codes(range(11)),
    Chem.Atom.GetFormalCharge: _Codes(range(-5, 6)),
    Chem.Atom.GetTotalNumHs: _Codes(range(9)),
    Chem.Atom.GetNumRadicalElectrons: _Codes(range(5)),
    Chem.Atom.GetHybridization: _named(Chem.HybridizationType, "SP SP2 SP3 SP3D SP3D2"),
    Chem.Atom.GetIsAromatic: _Codes([False, True]),
    Chem.Atom.IsInRing: _Codes([False, True]),
}
_BOND_FEATURES: dict[Callable[..., Any], _Codes] = {
    Chem.Bond.GetBondType: _named(Chem.BondType, "SINGLE DOUBLE TRIPLE AROMATIC"),
    Chem.Bond.GetStereo: _named(Chem.BondStereo, "STEREONONE STEREOZ STEREOE STEREOCIS STEREOTRANS"),
    Chem.Bond.GetIsConjugated: _Codes([False, True]),
}


def molecule_graph(smiles: str, any_valence: bool = False) -> Graph:
    """Of the molecule as it is written. Raises `Rejected`."""
    return graph_of(parse_smiles(smiles, any_valence))


def graph_of(molecule: Chem.Mol) -> Graph:
    """x is [atoms, 9] and edge_attr [2 bonds, 3], as from ogb's `smiles2graph`."""
    atoms = list(map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms())))  # `GetAtoms` is slower
    bonds = list(map(molecule.GetBondWithIdx, range(molecule.GetNumBonds())))
    begins, ends = list(map(Chem.Bond.GetBeginAtomIdx, bonds)), list(map(Chem.Bond.GetEndAtomIdx, bonds))
    return Graph(
        x=_coded(atoms, _ATOM_FEATURES),
        edge_index=np.array([begins, ends, ends, begins], np.int32).T.reshape(-1, 2).T,
        edge_attr=_coded(bonds, _BOND_FEATURES).repeat(2, axis=0),
        y=0,
        notes={"fingerprint": fingerprint_of(molecule)},
    )


def _coded(items: list[Any], features: dict[Callable[..., Any], _Codes]) -> np.ndarray:
    """[items, features]. Feature by feature, so that Python runs no line for each atom."""
    columns = b"".join(bytes(map(codes.__getitem__, map(read, items))) for read, codes in features.items())
    return np.frombuffer(columns, np.uint8).reshape(len(features), -1).T.copy()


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
