"""The warnings of the shortcut audit, which stand under its tables and under those of the scores."""

import math
from collections.abc import Iterator, Sequence

from graphshift.report.names import PART_NAMES
from graphshift.report.results import Column
from graphshift.report.units import NOTHING
from graphshift.scoring.metrics import METRICS
from graphshift.scoring.statistics import TIE_DIGITS


def shortcut_notes(columns: Sequence[Column]) -> list[str]:
    """A warning for each data set where a shortcut beats a method, or flips between the parts."""
    found = {column.name: [*_victories(column), *_flips(column)] for column in columns}
    return [f"Shortcut on {name}: {' '.join(sentences)}" for name, sentences in found.items() if sentences]


def signed_shortcuts(column: Column) -> Iterator[tuple[str, str, dict[str, float]]]:
    for shortcut in column.shortcuts:
        yield shortcut.cue, "as trained", shortcut.scores
        yield shortcut.cue, "reversed", shortcut.reversed_scores


def _victories(column: Column) -> Iterator[str]:
    merit = METRICS[column.dataset.metric].merit
    if not (predictors := list(signed_shortcuts(column))):
        return
    cue, sign, scores = max(predictors, key=lambda each: merit(each[2]["test"]))
    leads = {method: merit(scores["test"]) - merit(test.mean) for method, test in column.tests.items()}
    if beaten := [method for method, lead in leads.items() if round(lead, TIE_DIGITS) > 0]:
        losers = "every method" if len(beaten) == len(leads) else column.named(beaten)
        score = shown_score(column, scores["test"])
        yield f"{cue.capitalize()} alone, {sign}, scores {score} on test and beats {losers}."


def _flips(column: Column) -> Iterator[str]:
    for shortcut in column.shortcuts:
        if parts := [part for part in PART_NAMES if part in shortcut.parts_against]:
            yield f"The link between {shortcut.cue} and the label flips in {' and '.join(parts)}."


def shown_score(column: Column, score: float) -> str:
    return column.unit.number(score) if math.isfinite(score) else NOTHING
