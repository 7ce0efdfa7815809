"""An SDF file as a table: each record's name, its structure as SMILES, and its properties."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

from graphshift.errors import UserError
from graphshift.inputs import limits
from graphshift.inputs.base import Rejected, Row
from graphshift.inputs.cells import plain_name
from graphshift.inputs.packing import Content
from graphshift.inputs.table import MoleculeInput
from graphshift.inputs.text import lines
from graphshift.parallel import in_parallel

SUFFIXES = (".sdf", ".sd", ".mol")
VERSIONS = ("V2000", "V3000")  # one of them ends a structure's line of counts
END = "M  END"
RECORD_LINES = 100 * limits.ATOMS
RECORDS_AT_ONCE = 256
_PROPERTY = re.compile(r">.*?<(.*)>")


@dataclass(frozen=True)
class _Record:
    number: int
    line: int  # of the file, where `block` starts
    block: list[str]  # the lines of the structure; the first is its name
    properties: dict[str, str]
    is_joined: bool  # to the record before it, with no `$$$$` between them


def is_sdf(content: Content) -> bool:
    """A table may hold structures too, but there a quote closes each of them."""
    start = [line.strip() for _, line in islice(lines(content), 2000) if line.strip()]
    for line, following in pairwise([*start, ""]):
        if line.startswith(END):
            return '"' not in line and not following.startswith('"')
    return content.suffix in SUFFIXES and any(line.endswith((*VERSIONS, "$$$$")) for line in start)


class Sdf(MoleculeInput):
    unit = "record"

    def __init__(self, content: Content, smiles: str | None) -> None:
        self.path, self.encoding, self._content = content.path, content.encoding, content
        names: dict[str, None] = {}
        joined = 0
        for record in self._records():
            names |= dict.fromkeys(record.properties)
            joined += record.is_joined
        if joined:
            self.repairs = (f"Records that follow another with no `$$$$` between, and are read apart: {joined:,}.",)
        self._properties, taken = list(names), set(map(plain_name, names))
        ours = [f"record_{name}" if name in taken else name for name in ("name", "smiles")]
        self.header = [*ours, *self._properties]
        self.smiles_column = 1 if smiles is None else self.index(smiles)

    def rows(self) -> Iterator[Row]:
        return in_parallel(lambda records: map(self._row, records), self._records(), RECORDS_AT_ONCE)

    def unparsed_rows(self, needed: int | None = None) -> Iterator[Row]:
        if needed == 1:
            return self.rows()
        return (Row(record.number, self._cells(record, "")) for record in self._records())

    def _row(self, record: _Record) -> Row:
        from graphshift.inputs.molfiles import smiles_of_molfile  # planning needs no RDKit

        try:
            return Row(record.number, self._cells(record, smiles_of_molfile(record.block, record.line)))
        except Rejected as reason:
            return Row(record.number, self._cells(record, ""), str(reason) if self.smiles_column == 1 else None)

    def _cells(self, record: _Record, smiles: str) -> list[str]:
        return [record.block[0], smiles, *(record.properties.get(name, "") for name in self._properties)]

    def _records(self) -> Iterator[_Record]:
        pieces = ((line, text, *span) for line, text in self._between_marks() for span in pairwise(_starts(text)))
        for number, (line, text, start, end) in enumerate(pieces, 1):
            yield _record(number, line + start, text[start:end], is_joined=start > 0)

    def _between_marks(self) -> Iterator[tuple[int, list[str]]]:
        first, text = 1, list[str]()
        for number, line in lines(self._content):
            if line.startswith("$$$$"):
                yield first, text or [""]
                first, text = number + 1, []
            elif len(text) < RECORD_LINES:
                text.append(line.rstrip("\r\n"))
            else:
                raise UserError(
                    f"{self.path}, line {number}: a record is longer than the limit of {RECORD_LINES:,} lines. "
                    "Each must end with a line of `$$$$`."
                )
        if any(line.strip(" \t\x1a") for line in text):
            yield first, text


def _starts(text: list[str]) -> list[int]:
    """Of each structure, and then the text's length. Molfiles that were joined end to end have no mark between them."""
    counts = [at for at, line in enumerate(text) if _is_counts_line(line)]
    # One that follows a property's name is that property's value.
    later = [at - 3 for at in counts[1:] if at > 3 and not _PROPERTY.match(text[at - 4])]
    return [0, *(at + text[at].startswith(END) for at in later), len(text)]


def _is_counts_line(line: str) -> bool:
    return "000" in line and line.rstrip().endswith(VERSIONS) and line[:6].replace(" ", "").isdecimal()


def _record(number: int, line: int, text: list[str], is_joined: bool) -> _Record:
    ends = (at for at, each in enumerate(text) if at and (each.startswith(END) or (at > 3 and each[:1] == ">")))
    end = next(ends, len(text))
    values: dict[str, list[str]] = {}
    value = None
    for each in text[end:]:
        if value is None and (match := _PROPERTY.match(each)):  # within a value, `>10` is text
            value = values[match[1]] = []
        elif not each.strip():
            value = None
        elif value is not None:
            value.append(each)
    # A blank line too many or too few between records would move the counts line, which must be the fourth.
    counts = next((at for at, each in enumerate(text[:end]) if _is_counts_line(each)), 3)
    heading = ([""] * 3 + text[:counts] + [""] * (counts - len(text)))[-3:]
    block = [*heading, *filter(str.strip, text[counts:end]), END]
    return _Record(
        number, line + counts - 3, block, {name: "\n".join(each) for name, each in values.items()}, is_joined
    )
