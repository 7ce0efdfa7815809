"""The signs that qualify one cell's score, and the notes that explain them."""

from collections import defaultdict
from collections.abc import Sequence

from graphshift.report.document import NETWORK_MARK, ORACLE_MARK, UNDERFIT_MARK
from graphshift.report.results import MOST_ERROR_ABOVE, MOST_POINTS_BELOW, Column
from graphshift.report.units import setting


def marks_of(column: Column, method: str) -> str:
    applies = {
        ORACLE_MARK: column.cells[method].cell.is_oracle,
        NETWORK_MARK: bool(column.network_changes(method)),
        UNDERFIT_MARK: column.has_low_validation(method),
    }
    return "".join(mark for mark, is_shown in applies.items() if is_shown)


def marked_name(column: Column, method: str) -> str:
    return f"{column.cells[method].name} {marks_of(column, method)}".rstrip()


def mark_notes(columns: Sequence[Column]) -> list[str]:
    return [*oracle_notes(columns), *_network_notes(columns), *_validation_notes(columns)]


def oracle_notes(columns: Sequence[Column]) -> list[str]:
    note = f"{ORACLE_MARK} Oracle: trained with labels that real data lacks, so neither ranked nor bold."
    return [note] if any(each.cell.is_oracle for column in columns for each in column.cells.values()) else []


def _validation_notes(columns: Sequence[Column]) -> list[str]:
    if not (flagged := [column for column in columns if any(map(column.has_low_validation, column.cells))]):
        return []
    reference = flagged[0].reference_name
    faults = {
        True: f"The validation score is over {100 * MOST_POINTS_BELOW:.0f} points below that of {reference}",
        False: f"The validation error is over {MOST_ERROR_ABOVE:.0%} above that of {reference}",
    }
    return [
        f"{UNDERFIT_MARK} {faults[kind]}. The method may not have learnt, so this cell is no verdict on it."
        for kind in dict.fromkeys(column.higher_is_better for column in flagged)
    ]


def _network_notes(columns: Sequence[Column]) -> list[str]:
    """One for each other network, however many methods and data sets have it."""
    places = defaultdict(list)
    for column in columns:
        for sentence, names in _other_networks(column).items():
            places[", ".join(names), sentence].append(column.name)
    return [
        f"{NETWORK_MARK} Another network for {names}"
        + ("" if len(datasets) == len(columns) else f" on {', '.join(datasets)}")
        + f": {sentence}"
        for (names, sentence), datasets in places.items()
    ]


def _other_networks(column: Column) -> dict[str, list[str]]:
    """The methods on each, by a sentence that describes it."""
    found = defaultdict(list)
    for method, result in column.cells.items():
        if changes := column.network_changes(method):
            described = (f"{key} {setting(own)}, not {setting(column.network[key])}" for key, own in changes.items())
            alike = [each for each in column.cells.values() if each.cell.network == result.cell.network]
            controls = [each.name for each in alike if each.cell.base == "erm"]
            control = f" ERM on that network is the row {controls[0]}." if 0 < len(controls) < len(alike) else ""
            found[f"{'; '.join(described)}.{control}"].append(result.name)
    return found
