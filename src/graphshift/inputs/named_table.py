"""A table without molecules. Its separator, sheet and header are those that show the columns that are asked for."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from graphshift.errors import UserError
from graphshift.inputs.base import listed
from graphshift.inputs.cells import clean, plain_name
from graphshift.inputs.delimited import SPACES, delimited_records
from graphshift.inputs.layout import SAMPLE_ROWS, Record
from graphshift.inputs.opening import only_member, require_path, text_content
from graphshift.inputs.packing import Content, is_workbook, zip_members
from graphshift.inputs.table import Grid
from graphshift.inputs.text import lines
from graphshift.inputs.workbook import opened_workbook, sheet_records

SEPARATORS = (",", "\t", ";", "|", SPACES)

Reading = tuple[Callable[[], Iterator[Record]], str | None]  # one way to get records, and its separator


def open_named_table(path: Path, columns: Sequence[str], encoding: str | None = None) -> Grid:
    """`columns` may be absent: asking the table for one then gives the right message."""
    require_path(path)
    if path.is_dir():
        raise UserError(f"{path} is a folder. Name the file of the table.")
    wanted, candidates = set(map(plain_name, columns)), []
    try:
        for records, separator in _readings(path, encoding):
            for line, cells in islice(records(), SAMPLE_ROWS):
                # A title holds words and spaces too, so spaces must show more of the names than any other separator.
                merit = (
                    len(wanted & set(map(plain_name, cells))),
                    separator != SPACES,
                    sum(map(bool, map(clean, cells))),
                )
                candidates.append((merit, records, Grid(path, cells, line, records, separator)))
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from None
    if not candidates:
        raise UserError(f"{path} is empty. It needs a header with the columns {listed(columns)}.")
    _, records, table = max(candidates, key=lambda candidate: candidate[0])
    if table.unit == "row" and any(merit[0] == len(wanted) and other != records for merit, other, _ in candidates):
        raise UserError(f"{path}: several sheets have the columns {listed(columns)}. Hide all but one of them.")
    return table


def _readings(path: Path, encoding: str | None) -> list[Reading]:
    members = zip_members(path)
    if members and is_workbook(members):
        with opened_workbook(path) as book:
            titles = [sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"]
        return [(partial(_sheet, path, title), None) for title in titles]
    content = Content(path, None if members is None else only_member(path, members))
    content.check_size()
    content = text_content(content, encoding, "a table: CSV, TSV or xlsx")
    return [(partial(_text, content, separator), separator) for separator in SEPARATORS]


def _sheet(path: Path, title: str) -> Iterator[Record]:
    with opened_workbook(path) as book:
        yield from sheet_records(book[title])


def _text(content: Content, separator: str) -> Iterator[Record]:
    return delimited_records(lines(content), separator)
