"""A target column as measurements: their bounds, their units, and their logarithms."""

import math
import re
from collections import Counter

from graphshift.errors import UserError
from graphshift.inputs import qualifiers
from graphshift.inputs.base import option
from graphshift.inputs.cells import clean
from graphshift.inputs.target_column import Entry, Target, TargetColumn, TargetOptions

ANY_UNIT = "any"
LARGEST = 1e30  # its square still fits the sums of a fit
BOUND = re.compile(r"^(?:[<>]=?|[~\u2264\u2265\u2248])\s*(?=[-+.,]?\d)")


def read_amounts(column: TargetColumn, numbers: dict[str, float], options: TargetOptions) -> Target:
    """`numbers` has the value of each text that is one, with any sign such as `>` taken off."""
    if options.positive is not None:
        raise UserError(
            f"{column.name} holds amounts, so it has no positive class. "
            f"Leave out {option('positive', options.positive)}."
        )
    values = {entry: numbers[entry.cell] for entry in column.entries if entry.cell in numbers}
    bounds = [entry for entry in values if entry.relation or BOUND.match(clean(entry.cell))]
    dropped = _dropped_bounds(column, bounds, options)
    values = {entry: value for entry, value in values.items() if entry not in dropped}
    factors = _factors(column, list(values), options)
    for entry in list(values):
        if (factor := factors[entry.unit]) is None:
            dropped[entry] = f"its unit {entry.unit!r} cannot be converted to {options.unit}"
        elif options.transform != "none" and not values[entry] * factor > 0:
            dropped[entry] = f"its target {clean(entry.cell)!r} has no logarithm"
        else:
            values[entry] = _transformed(values[entry] * factor, options)
    values = {entry: value for entry, value in values.items() if entry not in dropped}
    if len(set(values.values())) < 2:
        raise UserError(f"{column.name} has fewer than two different values, so there is nothing to learn.")
    if huge := next((entry.cell for entry, value in values.items() if abs(value) > LARGEST), None):
        raise UserError(
            f"{column.place(huge)}: {clean(huge)!r} is past the limit of {LARGEST:g}. Mend that cell, or take "
            f"logarithms with {option('transform', 'log10')}."
        )
    repairs: tuple[str, ...] = ()
    if options.censored == "drop" and any(entry.relation for entry in bounds):
        repairs = ("Rows whose relation marks a bound are left out.",)
    return Target(column, (), dict(values), dropped, tuple(_remarks(column, values, bounds, options)), repairs)


def _dropped_bounds(column: TargetColumn, bounds: list[Entry], options: TargetOptions) -> dict[Entry, str]:
    def written(entry: Entry) -> str:
        return repr(f"{entry.relation} {clean(entry.cell)}".strip())

    if bounds and options.censored == "refuse":
        first = bounds[0]
        place = column.data.place(column.lines[first], column.index)
        says = f", as column {column.data.header[column.relation_column or 0].strip()!r} says" if first.relation else ""
        raise UserError(
            f"{place}: {written(first)} is a bound, not a value{says} (rows like it: "
            f"{sum(column.entries[entry] for entry in bounds):,}). Take each bound as the value with "
            f"{option('censored', 'keep')}, or leave those rows out with {option('censored', 'drop')}."
        )
    return {
        each: f"its target {written(each)} is a bound, not a value" for each in bounds if options.censored == "drop"
    }


def _factors(column: TargetColumn, entries: list[Entry], options: TargetOptions) -> dict[str, float | None]:
    """For each unit of the column, what converts it to the wanted one, or for pIC50 to molar."""
    units: Counter[str] = Counter()
    for entry in entries:
        units[entry.unit] += column.entries[entry]
    is_pic50, named = options.transform == "pic50", qualifiers.unit_in(column.data.header[column.index])
    if options.unit == ANY_UNIT and not is_pic50:
        return dict.fromkeys(units, 1.0)
    wanted = qualifiers.unit_of(options.unit or "")
    # Where no row has a unit, the column's name may have one, and otherwise the option says what it is.
    actual = {unit: unit if any(units) else named or wanted for unit in units}
    if not wanted and len(units) > 1 and not (is_pic50 and all(map(qualifiers.is_molar, units))):
        usual = max(units, key=lambda unit: (bool(unit), units[unit]))
        line = min(column.lines[entry] for entry in entries if entry.unit != usual)
        raise UserError(
            f"{column.data.place(line, column.unit_column or 0)}: the units differ: {qualifiers.counted(units)}. "
            f"{option('unit', usual)} converts molar units and leaves out the rows of any other. "
            f"`--unit {ANY_UNIT}` takes the numbers as they are."
        )
    if not is_pic50:
        return {unit: qualifiers.factor(each, wanted or each) for unit, each in actual.items()}
    if not all(map(qualifiers.is_molar, [wanted] if wanted else actual.values())):
        raise UserError(
            f"{column.name} needs a molar unit to become pIC50. Give it, as in {option('unit', 'nM')}, or take plain "
            f"logarithms with {option('transform', 'log10')}."
        )
    return {unit: qualifiers.factor(each, "M") for unit, each in actual.items()}


def _transformed(value: float, options: TargetOptions) -> float:
    if options.transform == "none":
        return value
    return math.log10(value) if options.transform == "log10" else -math.log10(value)


def _remarks(
    column: TargetColumn, values: dict[Entry, float], bounds: list[Entry], options: TargetOptions
) -> list[str]:
    name, remarks = repr(column.data.header[column.index].strip()), []
    if bounds and options.censored == "keep":
        remarks.append(f"Bounds in {name} that are taken as values: {sum(map(column.entries.__getitem__, bounds)):,}.")
    if len(column.types) > 1 and "value" in name.lower():
        remarks.append(f"{name} mixes kinds of measurement: {qualifiers.counted(column.types)}.")
    sizes = sorted(value for entry, value in values.items() for _ in range(column.entries[entry]) if value > 0)
    is_skewed = bool(sizes) and sizes[-1] > 20 * sizes[len(sizes) // 2]
    if options.transform == "none" and min(values.values()) >= 0 and is_skewed and sizes[-1] >= 1000 * sizes[0]:
        remarks.append(
            f"{name} runs from {sizes[0]:g} to {sizes[-1]:g}, so its largest values would decide the fit. "
            "`--transform log10` takes its logarithm, and `--transform pic50` turns concentrations into pIC50."
        )
    return remarks
