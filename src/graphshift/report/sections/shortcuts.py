"""The shortcut audit: what size alone, or mean degree alone, scores on each part of a data set."""

from typing import Any

from graphshift.report.document import Entry, Section, Table
from graphshift.report.names import PART_NAMES
from graphshift.report.notes import dataset_label
from graphshift.report.results import Column, Results
from graphshift.report.shortcut_notes import shortcut_notes, shown_score, signed_shortcuts

SHORTCUT_FIELDS = ["dataset", "cue", "sign", "metric", *PART_NAMES]
TEXT = (
    "A shortcut is a predictor that knows only a graph's number of nodes, or only its mean degree. Each is fitted to "
    "the training graphs, and is also scored with its sign reversed. A method that does not beat them may have learnt "
    "nothing else. Where the reversed one wins, the split rewards a model for not learning what training teaches."
)


def shortcuts_section(results: Results) -> Section | None:
    tables = [_table(column) for column in results.columns if column.shortcuts]
    return Section("Shortcuts", [TEXT], tables=tables) if tables else None


def shortcut_rows(results: Results) -> list[dict[str, Any]]:
    return [
        {"dataset": column.name, "cue": cue, "sign": sign, "metric": column.dataset.metric}
        | {part: scores.get(part) for part in PART_NAMES}
        for column in results.columns
        for cue, sign, scores in signed_shortcuts(column)
    ]


def _table(column: Column) -> Table:
    parts = [part for part in PART_NAMES if part in column.shortcuts[0].scores]
    rows: list[list[str | Entry]] = [
        [f"{cue.capitalize()}, {sign}", *(shown_score(column, scores[part]) for part in parts)]
        for cue, sign, scores in signed_shortcuts(column)
    ]
    header = ["Predictor", *(PART_NAMES[part] for part in parts)]
    return Table(f"{dataset_label(column.dataset)}: {column.unit.title}", header, rows, shortcut_notes([column]))
