"""Numbers as people write them. A column has one decimal mark, so one clear cell settles the others."""

import math
import re
from collections.abc import Callable, Iterable

from graphshift.errors import UserError
from graphshift.inputs.cells import clean


def _pattern(decimal: str, grouping: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{grouping} '\u2019]\d{{3}})+|\d+"
    return re.compile(rf"[-+]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?", re.ASCII)


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def number(cell: str, decimal: str = ".") -> float | None:
    text = clean(cell)
    if not _PATTERNS[decimal].fullmatch(text):
        return None
    value = float(re.sub(rf"[^-+\deE{decimal}]", "", text).replace(",", "."))
    return value if math.isfinite(value) else None


def read_numbers(cells: Iterable[str], place: Callable[[str], str], decimal_comma: bool) -> dict[str, float]:
    """The value of each cell that is a number. `place` says where a cell stands; `decimal_comma` breaks a tie."""
    readings = {cell: (number(cell, "."), number(cell, ",")) for cell in cells}
    only_point = next((cell for cell, (point, comma) in readings.items() if comma is None and point is not None), None)
    only_comma = next((cell for cell, (point, comma) in readings.items() if point is None and comma is not None), None)
    if only_point and only_comma:
        raise UserError(
            f"{place(only_comma)}: {only_comma!r} has a decimal comma, but {only_point!r} in the same column has a "
            "decimal point. Write them all in one way."
        )
    either = [cell for cell, (point, comma) in readings.items() if point != comma]
    with_comma = next((cell for cell in either if "," in cell), None)
    if either and not (only_point or only_comma):
        with_point = next((cell for cell in either if "." in cell), None)
        has_whole_numbers = any(point == comma is not None for point, comma in readings.values())
        # Where commas are decimal, 1.234 beside 56 may well be a thousand and more.
        odd_point = with_point if with_comma or has_whole_numbers else None
        if doubtful := odd_point if decimal_comma else with_comma:
            low, high = sorted(each or 0.0 for each in readings[doubtful])
            raise UserError(
                f"{place(doubtful)}: {doubtful!r} could be {low:g} or {high:g}. "
                "Save the table with commas between cells, decimal points, and no thousands separators."
            )
        only_comma = with_comma
    return {cell: value for cell, both in readings.items() if (value := both[bool(only_comma)]) is not None}
