"""An SDF file as a table: each record's name, its structure as SMILES, and its properties."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from graphshift.errors import UserError
from graphshift.inputs import limits
from graphshift.inputs.base import Rejected, Row
from graphshift.inputs.cells import plain_name
from graphshift.inputs.packing import Content
from graphshift.inputs.table import MoleculeInput
from graphshift.inputs.text import lines

RECORD_LINES = 100 * limits.ATOMS
_PROPERTY = re.compile(r">.*?<(.*)>")


@dataclass(frozen=True)
class _Record:
    block: list[str]  # the lines of the structure; the first is its name
    properties: dict[str, str]


class Sdf(MoleculeInput):
    unit = "record"

    def __init__(self, content: Content, smiles: str | None) -> None:
        self.path, self._content = content.path, content
        self._properties = list({name: None for record in self._records() for name in record.properties})
        taken = set(map(plain_name, self._properties))
        ours = [f"record_{name}" if name in taken else name for name in ("name", "smiles")]
        self.header = [*ours, *self._properties]
        self.smiles_column = 1 if smiles is None else self.index(smiles)

    def rows(self) -> Iterator[Row]:
        for number, record in enumerate(self._records(), 1):
            try:
                yield Row(number, self._cells(record, _smiles_of(record.block)))
            except Rejected as reason:
                yield Row(number, self._cells(record, ""), str(reason) if self.smiles_column == 1 else None)

    def plausible_rows(self) -> Iterator[Row]:
        return (Row(number, self._cells(record, "")) for number, record in enumerate(self._records(), 1))

    def _cells(self, record: _Record, smiles: str) -> list[str]:
        return [record.block[0], smiles, *(record.properties.get(name, "") for name in self._properties)]

    def _records(self) -> Iterator[_Record]:
        text: list[str] = []
        for number, line in lines(self._content):
            if line.startswith("$$$$"):
                yield _record(text or [""])
                text = []
            elif len(text) < RECORD_LINES:
                text.append(line.rstrip("\r\n"))
            else:
                raise UserError(
                    f"{self.path}, line {number}: a record is longer than the limit of {RECORD_LINES:,} lines. "
                    "Each must end with a line of `$$$$`."
                )
        if any(line.strip(" \t\x1a") for line in text):
            yield _record(text)


def _record(text: list[str]) -> _Record:
    ends = (at for at, line in enumerate(text) if at and (line.startswith("M  END") or (at > 3 and line[:1] == ">")))
    end = next(ends, len(text))
    values: dict[str, list[str]] = {}
    value = None
    for line in text[end:]:
        if value is None and (match := _PROPERTY.match(line)):  # within a value, `>10` is text
            value = values[match[1]] = []
        elif not line.strip():
            value = None
        elif value is not None:
            value.append(line)
    # A blank line too many or too few between records would move the counts line, which must be the fourth.
    counts = next((at for at, line in enumerate(text[:end]) if line.rstrip().endswith(("V2000", "V3000"))), 3)
    block = [""] * (3 - counts) + text[max(counts - 3, 0) : end]
    return _Record([*block, "M  END"], {name: "\n".join(value) for name, value in values.items()})


def _smiles_of(block: list[str]) -> str:
    from rdkit import Chem, rdBase

    text = "\n".join(block) + "\n"
    with rdBase.BlockLogs():
        draft = Chem.MolFromMolBlock(text, sanitize=False, removeHs=False)
        if draft is None:
            raise Rejected("RDKit cannot parse the record's structure")
        if not draft.GetNumAtoms():
            raise Rejected("the record has no atoms")
        if draft.GetNumHeavyAtoms() > limits.ATOMS:
            raise Rejected(f"the molecule has more than the limit of {limits.ATOMS:,} atoms")
        # Hydrogens go only after the check of valences, or surplus ones would vanish unnoticed.
        if (molecule := Chem.MolFromMolBlock(text, removeHs=False)) is None:
            reasons = [" ".join(problem.Message().split()) for problem in Chem.DetectChemistryProblems(draft)]
            raise Rejected(f"RDKit: {reasons[0]}" if reasons else "RDKit cannot read the record's structure")
        return Chem.MolToSmiles(Chem.RemoveHs(molecule, sanitize=False))
