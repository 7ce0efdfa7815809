"""A column of dates, as numbers that keep their order."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime

import numpy as np

from graphshift.errors import UserError
from graphshift.inputs.cells import clean
from graphshift.inputs.numerals import number

_CLEAR = (
    "%Y %m %d",
    "%Y %m",
    "%m %Y",
    "%d %b %Y",
    "%d %B %Y",
    "%b %d %Y",
    "%B %d %Y",
    "%d %b %y",
    "%b %Y",
    "%B %Y",
    "%Y",
)
_DAY_FIRST, _MONTH_FIRST = ("%d %m %Y", "%d %m %y"), ("%m %d %Y", "%m %d %y")
_TIME = re.compile(r"[ T,]+\d{1,2}:\d\d.*")


def read_dates(cells: Sequence[str], place: Callable[[str], str]) -> dict[str, float]:
    """Each cell's day. Plain numbers, such as years, stand for themselves. `place` says where a cell stands."""
    numbers = {cell: value for cell in cells if (value := number(cell)) is not None}
    if len(numbers) == len(cells):
        return numbers
    readings = [[_day(cell, (*_CLEAR, *formats)) for cell in cells] for formats in (_DAY_FIRST, _MONTH_FIRST)]
    whole = [np.array(days, float) for days in readings if None not in days]
    if not whole:
        days = min(readings, key=lambda each: each.count(None))
        cell = cells[days.index(None)]
        raise UserError(f"{place(cell)}: {cell!r} is not a date like the others. Write dates as 2024-01-31.")
    ranks = [np.unique(days, return_inverse=True)[1] for days in whole]
    if not np.array_equal(ranks[0], ranks[-1]):
        cell = cells[int((whole[0] != whole[-1]).argmax())]
        raise UserError(f"{place(cell)}: in {cell!r} the day or the month could come first. Write dates as 2024-01-31.")
    return dict(zip(cells, whole[0].tolist(), strict=True))


def _day(cell: str, formats: Sequence[str]) -> int | None:
    text = _TIME.sub("", clean(cell))
    with suppress(ValueError):
        return datetime.fromisoformat(text).toordinal()
    words = " ".join(re.split(r"[-/.,\s]+", text)).strip()
    for each in formats:
        with suppress(ValueError):
            return datetime.strptime(words, each).toordinal()
    return None
