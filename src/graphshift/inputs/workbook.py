"""A table in an xlsx workbook."""

import datetime
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from graphshift.errors import UserError
from graphshift.inputs.base import listed, option
from graphshift.inputs.cells import clean, plain_name
from graphshift.inputs.layout import SAMPLE_ROWS, Layout, NoSmiles, Record, find_layout
from graphshift.inputs.table import Table


def open_workbook(path: Path, smiles: str | None, sheet: str | None, columns: Sequence[str]) -> Table:
    """The named sheet, or else the one visible sheet that has molecules and `columns`."""
    with opened_workbook(path) as book:
        titles = [each.title for each in book.worksheets]
        chosen = [each for each in book.worksheets if each.sheet_state == "visible"]
        if sheet is not None:
            chosen = [each for each in book.worksheets if plain_name(each.title) == plain_name(sheet)]
        samples = {each.title: list(islice(sheet_records(each), SAMPLE_ROWS)) for each in chosen}
    if not samples:
        raise UserError(f"{path} has no sheet {sheet!r}. Its sheets are {listed(titles)}.")

    layouts: dict[str, Layout] = {}
    errors = []
    for title, sample in samples.items():
        try:
            layouts[title] = _widened(find_layout(sample, path, smiles, columns), sample)
        except UserError as error:
            errors.append((isinstance(error, NoSmiles), not sample, f"{error} (This is sheet {title!r}.)"))
    wanted = set(map(plain_name, columns))
    complete = [title for title, layout in layouts.items() if wanted <= set(map(plain_name, layout.header))]
    # Without the columns any sheet will do: asking for one of them then gives the right message.
    found = complete or list(layouts)[:1]
    if not found:
        raise UserError(min(errors)[-1])
    if len(found) > 1:
        raise UserError(
            f"{path}: the sheets {listed(found)} each hold molecules. Choose with {option('sheet', 'NAME')}."
        )

    def records() -> Iterator[Record]:
        with opened_workbook(path) as book:
            yield from sheet_records(book[found[0]])

    return Table(path, layouts[found[0]], records)


def _widened(layout: Layout, sample: list[Record]) -> Layout:
    """Columns without a name, to the right of the header, are kept too."""
    width = max((len(cells) for line, cells in sample if line > layout.header_line), default=0)
    return replace(layout, header=layout.header + [""] * (width - len(layout.header)))


@contextmanager
def opened_workbook(path: Path) -> Iterator[Any]:
    import openpyxl

    # openpyxl warns of styles and extensions that it skips; only values matter here.
    warnings.filterwarnings("ignore", module="openpyxl")
    with path.open("rb") as file:  # given a name, it would judge the file by its suffix
        try:
            with closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book:
                yield book
        except Exception as error:  # a broken workbook can raise nearly anything from the XML beneath
            raise UserError(f"{path} is a damaged workbook ({error}). Save it again, or as CSV.") from None


def sheet_records(sheet: Any) -> Iterator[Record]:
    sheet.reset_dimensions()  # some programs state a wrong size, which would cut rows off
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells = [_text(value) for value in values]
        while cells and not clean(cells[-1]):
            cells.pop()
        if cells:
            yield number, cells


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, datetime.datetime):
        return value.isoformat(sep=" ").removesuffix(" 00:00:00")
    return "" if value is None else str(value)
