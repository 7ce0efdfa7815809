"""The settings of every run."""

from collections import Counter
from typing import Any

from graphshift.report.document import Entry, Section, Table
from graphshift.report.results import CellResult, Column, Results
from graphshift.report.units import NOTHING, listed_settings

TEXT = (
    "All seeds of a method share its settings. Under each table stand the usual network and training, and a row "
    "names only what it changes in them. runs.csv has every setting in a column of its own."
)


def settings_section(results: Results) -> Section:
    return Section("Settings", [TEXT], tables=[_table(column) for column in results.columns], folds=True)


def _table(column: Column) -> Table:
    trainings = [each.cell.training for each in column.cells.values() if each.cell.training]
    votes = Counter(map(listed_settings, trainings))
    training = max(trainings, key=lambda each: votes[listed_settings(each)], default={})
    usual = {"Network": column.network, "Training": training}
    return Table(
        column.name,
        ["Method", "In params.yaml", "Its own settings", "Changes to the network or training"],
        [_row(column, cell, training) for cell in column.cells.values()],
        [f"{title}: {listed_settings(values)}." for title, values in usual.items() if values],
        text_columns=4,
        wraps=True,
    )


def _row(column: Column, result: CellResult, training: dict[str, Any]) -> list[str | Entry]:
    cell = result.cell
    name = cell.method if cell.method == cell.base else f"{cell.method}, a variant of {cell.base}"
    if not cell.is_chosen:
        return [result.name, name, "not tuned yet", NOTHING]
    own = cell.settings | ({"members": [member.method for member in cell.members]} if cell.members else {})
    changes = column.network_changes(cell.method) | {k: v for k, v in cell.training.items() if v != training[k]}
    return [result.name, name, listed_settings(own) or NOTHING, listed_settings(changes) or NOTHING]
