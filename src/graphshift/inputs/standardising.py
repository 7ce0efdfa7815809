"""One spelling for each molecule, so that its features do not depend on how it was written."""

from functools import cache
from typing import NamedTuple

from rdkit import Chem, rdBase
from rdkit.Chem.MolStandardize import rdMolStandardize

from graphshift.graphs.schema import Standardising
from graphshift.inputs.base import Rejected

_METAL = Chem.MolFromSmarts("[!#1;!#5;!#6;!#7;!#8;!#9;!#14;!#15;!#16;!#17;!#35;!#53;!D0]")
_ION = Chem.MolFromSmarts("[!+0,D0]")  # a lone sodium or chlorine is given its charge
_SULFOXIDE = Chem.MolFromSmarts("[SX3]=O")


class Respelt(NamedTuple):
    molecule: Chem.Mol
    smiles: str
    source: Chem.Mol | None = None  # what `smiles` was written from, if that moved any atom


def respelt(molecule: Chem.Mol, how: Standardising, written: str) -> Respelt:
    """The molecule as read from its canonical SMILES, and that SMILES. Raises `Rejected`.

    OGB's chirality feature says how the neighbours turn in the order of writing, so that order must be fixed too.
    """
    with rdBase.BlockLogs():
        try:
            standard = molecule if how == "none" else _cleaned(molecule, written)
            standard = _tautomers().Canonicalize(standard) if how == "tautomers" else standard
        except (ValueError, RuntimeError) as error:
            raise Rejected(f"RDKit cannot standardise it: {' '.join(str(error).split())[:200]}") from None
        for candidate in (standard, molecule):  # RDKit cannot read every SMILES that it writes
            if (smiles := Chem.MolToSmiles(candidate)) == written and candidate is molecule:
                break
            if (reread := Chem.MolFromSmiles(smiles)) is not None:
                return Respelt(reread, smiles, candidate)
    return Respelt(molecule, written)


def _cleaned(molecule: Chem.Mol, written: str) -> Chem.Mol:
    """RDKit's `Cleanup` of the heavy atoms. Its steps are slow, so each is skipped where it has nothing to do."""
    given, (disconnector, normaliser, reioniser) = molecule, _steps()
    if molecule.GetNumAtoms() > molecule.GetNumHeavyAtoms():
        molecule = Chem.RemoveAllHs(molecule)
        if not molecule.GetNumAtoms():
            raise Rejected("the molecule has no heavy atom")
    if "[" in written and molecule.HasSubstructMatch(_METAL):
        molecule = disconnector.Disconnect(_in_canonical_order(molecule))
    if molecule.HasSubstructMatch(_ION) or molecule.HasSubstructMatch(_SULFOXIDE):
        normaliser.normalizeInPlace(molecule := _in_canonical_order(molecule))
        molecule = reioniser.reionize(molecule)
    if molecule is not given:
        Chem.AssignStereochemistry(molecule, cleanIt=True, force=True)
    return molecule


def _in_canonical_order(molecule: Chem.Mol) -> Chem.Mol:
    """Where two groups are equal, the first in the order of the atoms takes a charge."""
    ranks = list(Chem.CanonicalRankAtoms(molecule))
    return Chem.RenumberAtoms(molecule, sorted(range(len(ranks)), key=ranks.__getitem__))


@cache
def _steps() -> tuple[rdMolStandardize.MetalDisconnector, rdMolStandardize.Normalizer, rdMolStandardize.Reionizer]:
    return rdMolStandardize.MetalDisconnector(), rdMolStandardize.Normalizer(), rdMolStandardize.Reionizer()


@cache
def _tautomers() -> rdMolStandardize.TautomerEnumerator:
    enumerator = rdMolStandardize.TautomerEnumerator()
    enumerator.SetRemoveSp3Stereo(False)  # or every amino acid would lose its stereocentre
    return enumerator
