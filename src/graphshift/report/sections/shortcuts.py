"""The shortcut audit: what size alone, or mean degree alone, scores on each part of a data set."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from graphshift.report.document import Entry, Section, Table
from graphshift.report.names import PART_NAMES
from graphshift.report.notes import dataset_label
from graphshift.report.results import Column, Results
from graphshift.report.units import NOTHING
from graphshift.scoring.metrics import METRICS
from graphshift.scoring.statistics import TIE_DIGITS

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
        for cue, sign, scores in _predictors(column)
    ]


def shortcut_notes(columns: Sequence[Column]) -> list[str]:
    """A warning for each data set where a shortcut beats a method, or flips between the parts."""
    found = {column.name: [*_victories(column), *_flips(column)] for column in columns}
    return [f"Shortcut on {name}: {' '.join(sentences)}" for name, sentences in found.items() if sentences]


def _predictors(column: Column) -> Iterator[tuple[str, str, dict[str, float]]]:
    for shortcut in column.shortcuts:
        yield shortcut.cue, "as trained", shortcut.scores
        yield shortcut.cue, "reversed", shortcut.reversed_scores


def _table(column: Column) -> Table:
    parts = [part for part in PART_NAMES if part in column.shortcuts[0].scores]
    rows: list[list[str | Entry]] = [
        [f"{cue.capitalize()}, {sign}", *(_number(column, scores[part]) for part in parts)]
        for cue, sign, scores in _predictors(column)
    ]
    header = ["Predictor", *(PART_NAMES[part] for part in parts)]
    return Table(f"{dataset_label(column.dataset)}: {column.unit.title}", header, rows, shortcut_notes([column]))


def _victories(column: Column) -> Iterator[str]:
    merit = METRICS[column.dataset.metric].merit
    if not (predictors := list(_predictors(column))):
        return
    cue, sign, scores = max(predictors, key=lambda each: merit(each[2]["test"]))
    leads = {method: merit(scores["test"]) - merit(test.mean) for method, test in column.tests.items()}
    if beaten := [method for method, lead in leads.items() if round(lead, TIE_DIGITS) > 0]:
        losers = "every method" if len(beaten) == len(leads) else column.named(beaten)
        yield f"{cue.capitalize()} alone, {sign}, scores {_number(column, scores['test'])} on test and beats {losers}."


def _flips(column: Column) -> Iterator[str]:
    for shortcut in column.shortcuts:
        if parts := [part for part in PART_NAMES if part in shortcut.parts_against]:
            yield f"The link between {shortcut.cue} and the label flips in {' and '.join(parts)}."


def _number(column: Column, score: float) -> str:
    return column.unit.number(score) if math.isfinite(score) else NOTHING
