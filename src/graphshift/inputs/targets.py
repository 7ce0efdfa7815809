"""What a target column asks for: two classes, several, or a number."""

import re
from collections.abc import Sequence

from graphshift.errors import UserError
from graphshift.inputs.amounts import BOUND, read_amounts
from graphshift.inputs.base import Rows, option
from graphshift.inputs.cells import clean, is_missing, plain_name
from graphshift.inputs.classes import MISSING_UNLESS_A_CLASS, NO, YES, is_among, labels_of, read_classes
from graphshift.inputs.numerals import read_numbers
from graphshift.inputs.target_column import Target, TargetColumn, TargetOptions

MOST_NUMBERED_CLASSES = 10  # with more whole numbers than this, a table's column is an amount
WIDEST_CLASSES = 20  # and so it is if three or more lie further apart than this
_NAME_LIKE_A_NUMBER = re.compile(r"\d+E\d+")  # such as the enzyme 2E1
_STAND_IN = re.compile(r"-?9{2,}|-9|-1000*")  # what people write where a value is unknown


def read_targets(data: Rows, names: Sequence[str], options: TargetOptions) -> list[Target]:
    return [_target(column, options) for column in read_columns(data, names)]


def read_columns(data: Rows, names: Sequence[str]) -> list[TargetColumn]:
    columns = [TargetColumn(data, data.index(name)) for name in names]
    for row in data.plausible_rows():
        for column in columns:
            column.add(row)
    return columns


def _target(column: TargetColumn, options: TargetOptions) -> Target:
    cells = [cell for cell in column.counts if not (is_missing(cell) or is_among(cell, options.missing))]
    if not cells:
        raise UserError(
            f"{column.name} has no value in any row with a graph. Choose another {option('target', 'COLUMN')}."
        )
    unclear = set(MISSING_UNLESS_A_CLASS) - ({"-"} if "+" in map(clean, cells) else set())
    firm = [cell for cell in cells if plain_name(cell) not in unclear]
    numbers = _numbers(column, firm)
    is_measured = options.transform != "none" or options.unit is not None
    task = "regression" if options.task == "auto" and is_measured else options.task
    if task == "classification" and is_measured:
        raise UserError(f"{column.name} is to be read as classes, so leave out `--unit` and `--transform`.")

    # Words such as TRUE and FALSE may stand among 1 and 0; any other among numbers is a slip or a unit.
    words = [cell for cell in firm if cell not in numbers]
    is_flag = set(labels_of(firm, numbers).values()) <= YES | NO
    are_names = all(_NAME_LIKE_A_NUMBER.fullmatch(clean(cell)) for cell in numbers)
    is_numeric = 2 * column.rows_with(numbers) > column.rows_with(firm) and not are_names
    if words and (task == "regression" or (task == "auto" and is_numeric and not is_flag)):
        raise UserError(
            f"{column.place(words[0])}: {clean(words[0])!r} is not a number. Mend or empty that cell, count it as "
            f"empty with `--missing`, or read the column as labels with {option('task', 'classification')}."
        )
    bounds = [cell for cell in numbers if BOUND.match(clean(cell))]
    if bounds and (words or task == "classification" or (task == "auto" and len(numbers) == len(bounds) == 2)):
        numbers, bounds = {cell: value for cell, value in numbers.items() if cell not in bounds}, []  # <10 and >=10
        words = [cell for cell in firm if cell not in numbers]
    if task == "auto" and not words:
        _require_no_stand_in(column, numbers)
        task = "regression" if bounds or _are_amounts(column, numbers) else task
    if task == "regression":
        return read_amounts(column, numbers, options)
    is_every_cell_a_class = len(set(labels_of(firm, numbers).values())) < 2 or (words and not is_flag)
    return read_classes(column, labels_of(cells if is_every_cell_a_class else firm, numbers), options.positive)


def _numbers(column: TargetColumn, cells: list[str]) -> dict[str, float]:
    """The value of each cell without a sign such as `>`, and without a per cent sign if all have one."""
    unit = "%" if all(clean(cell).endswith("%") for cell in cells) else ""
    bare = {cell: BOUND.sub("", clean(cell), count=1).removeprefix("=").removesuffix(unit) for cell in cells}
    written = {text: cell for cell, text in reversed(bare.items())}
    parsed = read_numbers(bare.values(), lambda text: column.place(written[text]), column.data.decimal_comma)
    return {cell: parsed[text] for cell, text in bare.items() if text in parsed}


def _are_amounts(column: TargetColumn, numbers: dict[str, float]) -> bool:
    distinct, data = set(numbers.values()), column.data
    if not all(value.is_integer() for value in distinct):
        return True
    if not data.molecules and data.header[column.index] == data.default_target and data.default_target != "attribute":
        return any("." in cell for cell in numbers) and len(distinct) > MOST_NUMBERED_CLASSES  # an integer is a class
    return len(distinct) > MOST_NUMBERED_CLASSES or (
        len(distinct) > 2 and max(distinct) - min(distinct) > WIDEST_CLASSES
    )


def _require_no_stand_in(column: TargetColumn, numbers: dict[str, float]) -> None:
    """A value such as -100 among 0 and 1, or -999 among small amounts, most likely stands for a missing one."""
    distinct = sorted(set(numbers.values()))
    stand_ins = {value for value in distinct if _STAND_IN.fullmatch(repr(value).removesuffix(".0"))}
    for odd in (distinct[0], distinct[-1]) if len(distinct) > 2 else ():
        others = [value for value in distinct if value != odd and (value not in stand_ins or odd not in stand_ins)]
        if len(others) < 2:
            continue
        width, gap = others[-1] - others[0], max(others[0] - odd, odd - others[-1])
        are_codes = width < MOST_NUMBERED_CLASSES and all(value.is_integer() for value in distinct)
        is_far_from_codes = are_codes and (gap > WIDEST_CLASSES or (odd in stand_ins and gap > 2 * width))
        if (is_far_from_codes and column.unit_column is None) or (odd in stand_ins and gap > 5 * width):
            cells = [cell for cell, value in numbers.items() if value == odd]
            raise UserError(
                f"{column.place(cells[0])}: {odd:g} lies far from the other values, {others[0]:g} to {others[-1]:g} "
                f"(rows like it: {column.rows_with(cells):,}). If it stands for a missing value, add "
                f"{option('missing', f'{odd:g}')}. If it is real, add `--task regression` or `--task classification`."
            )
