"""Columns of a table as real features: numbers are standardised, and words become one-hot."""

from collections import Counter
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase

import numpy as np

from graphshift.errors import UserError
from graphshift.inputs import limits
from graphshift.inputs.base import Row, Rows, listed
from graphshift.inputs.cells import clean, is_missing, plain_name
from graphshift.inputs.numerals import read_numbers

MOST_RARE_WORDS = 20  # with more, and fewer than two rows for each, a column holds names


def feature_columns(table: Rows, names: Sequence[str], reserved: Collection[int], setting: str) -> list[int]:
    """The columns that `names` pick. A name with `*` picks all that match, but no `reserved` one."""
    columns: list[int] = []
    for name in names:
        if "*" in name:
            plain = {at: plain_name(written) for at, written in enumerate(table.header) if at not in reserved}
            found = [at for at, written in plain.items() if written and fnmatchcase(written, plain_name(name))]
            if not found:
                raise UserError(
                    f"{table.path}: {name!r} in `{setting}` matches none of {listed(list(plain.values()))}."
                )
        elif (found := [table.index(name)])[0] in reserved:
            raise UserError(f"{table.path}: {name!r} is the target or names the rows. Take it out of `{setting}`.")
        columns += found
    return list(dict.fromkeys(columns))


def read_features(table: Rows, rows: Sequence[Row], columns: Sequence[int]) -> np.ndarray:
    """[rows, features]"""
    blocks = [_encoded(table, rows, column) for column in columns]
    return np.hstack([np.empty((len(rows), 0), np.float32), *blocks])


def _encoded(table: Rows, rows: Sequence[Row], column: int) -> np.ndarray:
    """An empty cell among numbers counts as their mean, and is marked in a second feature."""
    cells = [row.cells[column] for row in rows]
    counts = {cell: count for cell, count in Counter(cells).items() if not is_missing(cell)}

    def place(cell: str) -> str:
        return table.place(rows[cells.index(cell)].line, column)

    numbers = read_numbers(counts, place, table.decimal_comma)
    words = [cell for cell in counts if cell not in numbers]
    if 2 * sum(counts[cell] for cell in numbers) > sum(counts.values()):
        if words := [cell for cell in words if clean(cell) != "-"]:
            raise UserError(f"{place(words[0])}: {clean(words[0])!r} is not a number. Mend or empty that cell.")
        values = np.array([numbers.get(cell, np.nan) for cell in cells])
        values /= np.nanmax(np.abs(values)) or 1  # or the squares of huge numbers would overflow
        is_empty, standard = np.isnan(values), np.nan_to_num((values - np.nanmean(values)) / (np.nanstd(values) or 1))
        return np.column_stack([standard, is_empty] if is_empty.any() else [standard]).astype(np.float32)

    names = {cell: plain_name(cell) for cell in counts}
    codes = {name: code for code, name in enumerate(sorted(set(names.values())))}
    if len(codes) > min(limits.CLASSES, max(MOST_RARE_WORDS, len(rows) // 2)):
        raise UserError(
            f"{place(words[0])}: {clean(words[0])!r} is one of {len(codes):,} different texts in {len(rows):,} rows, "
            "too many to be categories. Leave the column out of the features, or write its amounts as bare numbers."
        )
    found = np.array([codes[names[cell]] if cell in names else -1 for cell in cells])
    return (found[:, None] == np.arange(len(codes))).astype(np.float32)
