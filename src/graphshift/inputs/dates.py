"""A column of dates, as numbers that keep their order.

A column is read in every way that fits all its cells. If two of those ways disagree on the order, nothing is guessed.
"""

import re
from collections.abc import Callable, Sequence
from datetime import date, datetime

import numpy as np
from dateutil import parser

from graphshift.errors import UserError
from graphshift.inputs.cells import clean
from graphshift.inputs.numerals import number
from graphshift.settings.shared import DateOrder

ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
_TIME = re.compile(r"[ T,]+\d{1,2}:\d\d.*")
_PACKED = re.compile(r"\d{5,8}")  # such as 20240131, or 310124; a spreadsheet drops a leading zero
_MONTH_AND_YEAR = re.compile(r"(0?[1-9]|1[012])[.,](19|20)\d\d|(19|20)\d\d[.,](0?[1-9]|1[012])")
_NO_YEAR = datetime(1, 1, 1)


def read_dates(cells: Sequence[str], place: Callable[[str], str], order: DateOrder | None = None) -> dict[str, float]:
    """Each cell's day. Plain numbers, such as years, stand for themselves. `place` says where a cell stands."""
    tried = [order] if order else _plausible_orders(cells)
    readings = {each: [number(cell) if each == "number" else _day(cell, each) for cell in cells] for each in tried}
    whole = {each: np.array(days, float) for each, days in readings.items() if None not in days}
    if not whole:
        cell = cells[min(readings.values(), key=lambda each: each.count(None)).index(None)]
        raise UserError(f"{place(cell)}: {cell!r} is not a date like the others. Write dates as 2024-01-31.")
    if len(whole) > 1 and all(_PACKED.fullmatch(clean(cell)) and len(clean(cell)) > 6 for cell in cells):
        whole.pop("number", None)  # so many digits are not all dates by chance
    next_year = date.today().toordinal() + 366
    past = {each: days for each, days in whole.items() if each == "number" or days.max(initial=0) <= next_year}
    (first, days), *others = (past or whole).items()
    for other, other_days in others:
        if (differs := _ranks(days) != _ranks(other_days)).any():
            cell = cells[int(differs.argmax())]
            doubt = (
                "the day or the month could come first" if {first, other} == {"dmy", "mdy"} else "the order is in doubt"
            )
            raise UserError(
                f"{place(cell)}: in {cell!r} {doubt}. Write dates as 2024-01-31, or add `,date_order={first}` or "
                f"`,date_order={other}` to `--split` (in params.yaml, `date_order: {first}` under `split:`)."
            )
    return dict(zip(cells, days.tolist(), strict=True))


def _plausible_orders(cells: Sequence[str]) -> list[DateOrder]:
    """11.2022 is a month, though it reads as a number too. 2022.11 may be either."""
    months = [match for cell in cells if (match := _MONTH_AND_YEAR.fullmatch(clean(cell)))]
    if 2 * sum(bool(match[1]) for match in months) > len(cells):
        return list(ORDERS)
    is_numeric = all(number(cell) is not None for cell in cells)
    if is_numeric and len(months) < len(cells) and not all(_PACKED.fullmatch(clean(cell)) for cell in cells):
        return ["number"]
    return ["number", *ORDERS] if is_numeric else list(ORDERS)


def _day(cell: str, order: str) -> int | None:
    text = _TIME.sub("", clean(cell))[:60]
    if _PACKED.fullmatch(text):
        digits = text.zfill(len(text) + len(text) % 2)
        cut = len(digits) - 4 if order == "ymd" else 2
        text = f"{digits[:cut]}-{digits[cut : cut + 2]}-{digits[cut + 2 :]}"
    fields = re.findall(r"\d+|[^\W\d_]+", text)
    is_numeric = all(map(str.isdecimal, fields))
    if is_numeric:
        text = "/".join(fields)
    if fields and len(fields[0]) == 4 and fields[0].isdecimal():
        order = "ymd"
    elif not is_numeric and order == "ymd":  # with a named month, a year of two digits comes last
        order = "dmy"
    try:
        found = parser.parse(text, default=_NO_YEAR, dayfirst=order == "dmy", yearfirst=order == "ymd", ignoretz=True)
    except (ValueError, ArithmeticError):
        return None
    # The parser tries another order where the given one fails, which would mix orders within the column.
    expected = [{"d": found.day, "m": found.month, "y": found.year % 100}[letter] for letter in order]
    is_in_order = not is_numeric or len(fields) != 3 or expected == [int(field) % 100 for field in fields]
    return found.toordinal() if is_in_order and found.year > 1000 else None


def _ranks(days: np.ndarray) -> np.ndarray:
    return np.unique(days, return_inverse=True)[1]
