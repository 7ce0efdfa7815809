"""From the structure of an SDF record to SMILES."""

import re

from rdkit import Chem, rdBase

from graphshift.inputs import limits
from graphshift.inputs.base import Rejected


def smiles_of_molfile(block: list[str], line: int) -> str:
    """`block` starts on that line of its file. Raises `Rejected`."""
    text = "\n".join(block) + "\n"
    with rdBase.BlockLogs():
        draft = Chem.MolFromMolBlock(text, sanitize=False, removeHs=False)
        if draft is None:
            raise Rejected(f"RDKit cannot parse the structure that starts on line {line}: {_complaint(text, line)}")
        if not draft.GetNumAtoms():
            raise Rejected("the record has no atoms")
        if draft.GetNumHeavyAtoms() > limits.ATOMS:
            raise Rejected(f"the molecule has more than the limit of {limits.ATOMS:,} atoms")
        # Hydrogens go only after the check of valences, or surplus ones would vanish unnoticed.
        if (molecule := Chem.MolFromMolBlock(text, removeHs=False)) is None:
            reasons = [" ".join(problem.Message().split()) for problem in Chem.DetectChemistryProblems(draft)]
            raise Rejected(
                f"RDKit refuses the structure that starts on line {line}" + "".join(f": {r}" for r in reasons[:1])
            )
        return Chem.MolToSmiles(Chem.RemoveHs(molecule, sanitize=False))


def _complaint(text: str, line: int) -> str:
    """RDKit's reason, with lines counted as in the file. Only its reader of whole files gives one."""
    supplier = Chem.SDMolSupplier()
    with rdBase.CaptureErrorLog() as log:
        supplier.SetData(f"{text}$$$$\n", sanitize=False)
        next(supplier, None)
    said = re.search(r"ERROR: (.*)", log.messages)
    reason = said[1].strip() if said else "it gives no reason"
    return re.sub(r"line ?(\d{1,9})", lambda match: f"line {int(match[1]) + line - 1}", reason)
