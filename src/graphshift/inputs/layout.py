"""Where a table's header and its SMILES are, judged from its first rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from graphshift.errors import UserError
from graphshift.inputs.base import column_index, listed, option
from graphshift.inputs.cells import clean, has_smiles_letters, is_missing, looks_like_smiles, plain_name
from graphshift.inputs.numerals import number

SAMPLE_ROWS = 200
_SMILES_NAME = re.compile(r"#? ?(canonical|isomeric|parent|rdkit|cx)? ?smiles")

Record = tuple[int, list[str]]  # a line and its cells


class NoSmiles(UserError):
    """This is no table of molecules, though another sheet of its workbook may be."""


@dataclass(frozen=True)
class Layout:
    header: list[str]
    header_line: int  # 0 if the table has none, and the names are ours
    smiles: int
    titles: int = 0  # rows above the header


def find_layout(
    sample: list[Record], path: Path, smiles: str | None, columns: Sequence[str], header_is_rare: bool = False
) -> Layout:
    if not sample:
        raise NoSmiles(f"{path} is empty.")
    evidence = smiles_evidence(sample)
    likeliest = evidence.index(max(evidence))
    at = _header_position(sample, likeliest, smiles, columns, header_is_rare)
    if at is None:
        header = [f"column_{at}" for at in range(1, len(evidence) + 1)]
        if smiles is None:
            likeliest = _by_content(header, sample, path, sample[0][0])
        header[likeliest] = "smiles" if smiles is None else header[likeliest]
        return Layout(header, 0, likeliest if smiles is None else column_index(header, smiles, path))

    (line, header), body = sample[at], sample[at + 1 :]
    if likeliest and body and all(len(cells) == len(header) + 1 for _, cells in body):
        before = header[likeliest - 1]
        header = ["", *header] if _names_smiles(before) or before == smiles else header  # R writes row names so
    if smiles is not None:
        return Layout(header, line, column_index(header, smiles, path), at)
    named = [column for column, name in enumerate(header) if _names_smiles(name)]
    holding = [column for column in named if _holds_smiles(body, column)]
    if len(holding) > 1:
        raise _ambiguous(header, holding, path, line)
    if holding or (len(named) == 1 and (plain_name(header[named[0]]) == "smiles" or not max(evidence))):
        return Layout(header, line, (holding or named)[0], at)
    return Layout(header, line, _by_content(header, body, path, line), at)


def smiles_evidence(sample: list[Record]) -> list[int]:
    """For each column. A short cell counts for less, since N and CO are SMILES too."""
    evidence = [0] * max((len(cells) for _, cells in sample), default=0)
    for _, cells in sample:
        for column, cell in enumerate(cells):
            if looks_like_smiles(cell):
                evidence[column] += min(len(clean(cell)), 6) ** 2
    return evidence


def _header_position(
    sample: list[Record], likeliest: int, smiles: str | None, columns: Sequence[str], header_is_rare: bool
) -> int | None:
    """Of the rows above the molecules, the one with the names that are wanted; the others are titles."""
    wanted = {plain_name(name) for name in (smiles or "smiles", *columns)}
    molecules = [at for at, (_, cells) in enumerate(sample) if has_smiles_letters(_cell(cells, likeliest))]
    first, second = [*molecules, len(sample), len(sample)][:2]

    def merit(at: int) -> tuple[int, int, bool]:
        cells = sample[at][1]
        words = sum(bool(re.search(r"[^\W\d]", cell)) for cell in cells)
        return len(wanted & set(map(plain_name, cells))), words, any(map(_names_smiles, cells))

    def is_header(at: int) -> bool:
        """For a row that speaks of SMILES, as a title or a bad first row may too."""
        if header_is_rare:
            return bool(_SMILES_NAME.fullmatch(plain_name(sample[at][1][0])))
        return first == len(sample) or 2 * merit(at)[1] > sum(map(bool, sample[first][1]))

    # A title can read as a SMILES (CNS does), so a wanted name counts below one such row too.
    candidates = [at for at in range(second) if at < first or merit(at)[0]]
    named = [at for at in candidates if merit(at)[0] or (merit(at)[2] and is_header(at))]
    if named or header_is_rare:
        return max(named, key=merit, default=None)
    body = [cells for _, cells in sample[first:]]
    return max((at for at in candidates if not _is_data(sample[at][1], body, likeliest)), key=merit, default=None)


def _is_data(cells: list[str], body: list[list[str]], smiles: int) -> bool:
    """Whether a row above the first molecule is one that lacks its SMILES, in a table that has no header."""
    if not body or _is_number(_cell(cells, smiles)):  # pandas names its columns 0, 1 and 2
        return False
    above_numbers = [
        cell for cell, below in zip(cells, body[0], strict=False) if _is_number(below) and not is_missing(cell)
    ]
    if above_numbers:
        return all(map(_is_number, above_numbers))
    return is_missing(_cell(cells, smiles)) or clean(_cell(cells, smiles)) == "-"


def _is_number(cell: str) -> bool:
    return number(cell) is not None or number(cell, ",") is not None


def _by_content(header: list[str], body: list[Record], path: Path, line: int) -> int:
    found = [column for column in range(len(header)) if _holds_smiles(body, column)]
    found = [column for column in found if any(len(clean(_cell(cells, column))) > 2 for _, cells in body)] or found
    if len(found) > 1:
        raise _ambiguous(header, found, path, line)
    if not found and len(header) > 1:
        raise NoSmiles(
            f"{path}, line {line}: none of the columns {listed(header)} holds SMILES. "
            f"If one does, name it with {option('smiles', 'COLUMN')}."
        )
    if not found and not any(has_smiles_letters(cells[0]) for _, cells in body):
        raise NoSmiles(f"{path} holds no SMILES. Give a table with a column of them, an SDF file or a TU data set.")
    return found[0] if found else 0


def _holds_smiles(body: list[Record], column: int) -> bool:
    filled = [cell for _, cells in body if clean(cell := _cell(cells, column))]
    return bool(filled) and 2 * sum(map(looks_like_smiles, filled)) >= len(filled)


def _ambiguous(header: list[str], columns: list[int], path: Path, line: int) -> UserError:
    names = " and ".join(f"{header[column].strip()!r} (column {column + 1})" for column in columns)
    return UserError(
        f"{path}, line {line}: {names} could each be the SMILES. Choose with {option('smiles', 'COLUMN')}."
    )


def _names_smiles(name: str) -> bool:
    return "smiles" in plain_name(name) or plain_name(name) in ("smi", "smile")


def _cell(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""
