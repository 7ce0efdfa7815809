"""Records of delimited text: CSV, TSV and SMILES files."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from graphshift.inputs import limits
from graphshift.inputs.cells import clean
from graphshift.inputs.layout import SAMPLE_ROWS, Record, find_layout, smiles_evidence
from graphshift.inputs.packing import Content
from graphshift.inputs.sdf import VERSIONS
from graphshift.inputs.table import Table
from graphshift.inputs.text import lines

SPACES = " "  # as a separator, any run of white space
SMILES_SUFFIXES = (".smi", ".smiles", ".ism", ".cxsmiles")
LINES_IN_A_CELL = 100
LINES_IN_A_MOLFILE = 5 * limits.ATOMS
_EXTENSION = re.compile(r"\s\|[^|\s][^|]*\|$")
_WORD = re.compile(r"\S+(?:\s\|[^|\s][^|]*\|(?!\S))?")  # with the extension that may follow a SMILES


def open_delimited(content: Content, smiles: str | None, columns: Sequence[str]) -> Table:
    is_smiles_file = content.suffix in SMILES_SUFFIXES
    filled = (each for each in lines(content) if each[1].strip(",;\t \r\n"))
    start = list(islice(filled, SAMPLE_ROWS))
    if any(line.rstrip().endswith(VERSIONS) for _, line in start):  # a column of molfiles, whose rows are long
        start += islice(filled, LINES_IN_A_MOLFILE)
    separator = _separator(start, [SPACES, ",", ";"] if is_smiles_file else [",", ";", "|", SPACES])
    sample = list(islice(delimited_records(lines(content), separator), SAMPLE_ROWS))
    if separator == SPACES and len({len(cells) for _, cells in sample}) > 1 and is_smiles_file:
        width = len(sample[0][1]) if "smiles" in sample[0][1][0].lower() else 2  # names hold spaces
        sample = list(islice(delimited_records(lines(content), separator, width), SAMPLE_ROWS))
    layout = find_layout(sample, content.path, smiles, columns, header_is_rare=is_smiles_file)
    width = len(layout.header)
    table = Table(content.path, layout, lambda: delimited_records(lines(content), separator, width), separator)
    table.encoding = content.encoding
    if separator == SPACES and any(_EXTENSION.search(cell) for _, cells in sample for cell in cells):
        table.repairs = ("Extensions between bars, as in CXSMILES, stay with their SMILES.",)
    return table


def _separator(start: list[tuple[int, str]], choices: list[str]) -> str:
    """The first that sets a column of SMILES free. Counting separators would be misled by decimal commas."""
    samples = {
        separator: list(islice(delimited_records(start, separator), SAMPLE_ROWS)) for separator in ["\t", *choices]
    }
    if not any("\t" in line for _, line in start):
        del samples["\t"]
    evidence = {separator: max(smiles_evidence(sample), default=0) for separator, sample in samples.items()}
    good = [separator for separator in samples if evidence[separator] >= 0.8 * max(evidence.values())]
    # One that cuts most lines comes first. Spaces must earn their place, since a title or a column's name has them.
    cutting = [
        separator
        for separator in good
        if 2 * sum(len(cells) > 1 for _, cells in samples[separator]) > len(samples[separator])
        and (separator != SPACES or evidence[separator])
    ]
    return (cutting or good)[0]


def delimited_records(numbered: Iterable[tuple[int, str]], separator: str, width: int = 0) -> Iterator[Record]:
    """Each record that is not blank, with its first line. Between spaces, cell `width` takes the rest of a line."""
    source = iter(numbered)
    ahead: deque[tuple[int, str]] = deque()
    while entry := (ahead.popleft() if ahead else next(source, None)):
        number, line = entry
        cells = _quoted(line, separator, ahead, source) if '"' in line else None
        if cells is None:
            cells = _words(line, width) if separator == SPACES else line.rstrip("\r\n").split(separator)
        if any(map(clean, cells)):
            yield number, cells


def _words(line: str, most: int) -> list[str]:
    words = list(_WORD.finditer(line))
    if 0 < most < len(words):
        return [*(word[0] for word in words[: most - 1]), line[words[most - 1].start() :].strip()]
    return [word[0] for word in words]


def _quoted(
    line: str, separator: str, ahead: deque[tuple[int, str]], source: Iterator[tuple[int, str]]
) -> list[str] | None:
    """None if the quotes do not pair up: a stray one is then plain text, and swallows no later row."""

    def continued() -> Iterator[str]:
        yield line.strip() + "\n" if separator == SPACES else line
        at, most = 0, LINES_IN_A_CELL
        while at < most:
            if at == len(ahead):
                if (following := next(source, None)) is None:
                    return
                ahead.append(following)
            yield (text := ahead[at][1])
            at, most = at + 1, LINES_IN_A_MOLFILE if text.rstrip().endswith(VERSIONS) else most

    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))
    padded = separator == SPACES or f'{separator} "' in line
    reader = csv.reader(continued(), delimiter=separator, strict=True, skipinitialspace=padded)
    try:
        cells = next(reader)
    except csv.Error:
        return None
    for _ in range(reader.line_num - 1):
        ahead.popleft()
    return cells
