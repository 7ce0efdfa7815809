"""Score a model on a file whose answers are known."""

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from graphshift.datasets.building.partitions import codes
from graphshift.datasets.file import file_settings
from graphshift.delivery.card import Card
from graphshift.delivery.conformal import COVERAGE
from graphshift.delivery.queries import queries_from
from graphshift.delivery.scorer import Answer, Scorer
from graphshift.delivery.skill import constant_outputs, skill_of
from graphshift.errors import UserError
from graphshift.inputs.base import Input, Row, listed
from graphshift.inputs.classes import known_classes
from graphshift.inputs.table import MoleculeInput
from graphshift.inputs.target_column import Target, TargetOptions
from graphshift.inputs.targets import read_columns, read_targets
from graphshift.modelling.new_files import NewFile
from graphshift.progress import progress
from graphshift.scoring.metrics import METRICS
from graphshift.training.hardware import set_up_process

Scores = dict[str, dict[str, Any]]  # by end point


def evaluate(
    model: Path, file: NewFile, columns: Sequence[str], reading: dict[str, Any], plugins: Iterable[Path] = ()
) -> Scores:
    """`reading` has the options for the target that replace the fit's."""
    set_up_process(threads=1)
    scorer = Scorer(model, plugins)
    card = scorer.card
    data = file.opened_for(scorer, columns or card.targets)
    names = card.targets or [data.default_target or "y"]
    targets = _targets(data, card, names, columns, reading)
    labelled = (row for row in data.rows() if any(each.value_in(row) is not None for each in targets.values()))
    answers = scorer.each(labelled, queries_from(data, card), all_cores=True)
    answered = list(progress(answers, description="Predicting", unit=" rows"))
    scored = [(row, answer) for row, answer in answered if not answer["error"]]
    _tell_of_unusual_rows(data, answered)
    if not scored:
        raise UserError(f"{data.path} has no row with both a target and a prediction, so there is nothing to score.")
    groups = _groups(data, [row for row, _ in scored])
    scores = {names[at]: _scores(card, at, target, scored, groups) for at, target in targets.items()}
    if all(each["score"] is None for each in scores.values()):
        metric = METRICS[card.comparison["metric"]].title
        raise UserError(f"{data.path} has only one class, and {metric} needs both. Add rows of the other.")
    return scores


def describe(scores: Scores) -> str:
    lines = []
    for name, each in scores.items():
        if each["score"] is None:
            lines.append(f"{name}: its {each['rows']:,} rows are too few, or of one class")
            continue
        line = f"{name}: {METRICS[each['metric']].title} {each['score']:#.4g} on {each['rows']:,} rows"
        line += f" (95% interval {each['low']:#.4g} to {each['high']:#.4g})."
        line += f" A constant prediction gives {each['constant']:#.4g}."
        lines.append(
            line + (f" The {COVERAGE:.0%} intervals hold {each['coverage']:.0%}." if "coverage" in each else "")
        )
    return "\n".join(lines)


def _targets(
    data: Input, card: Card, names: list[str], columns: Sequence[str], reading: dict[str, Any]
) -> dict[int, Target]:
    """By the number of the end point. A file may have only some of several."""
    if columns and len(columns) != len(names):
        raise UserError(f"The model predicts {listed(names)}. Give one --target for each, in that order.")
    present = dict(enumerate(columns))
    for at, name in enumerate(() if columns else names):
        with suppress(UserError):
            present[at] = data.header[data.index(name)]
    if not present:
        raise UserError(f"{data.path} has no column {listed(names)}. Name the measured values with `--target COLUMN`.")
    given = {name: value for name, value in reading.items() if value}
    settings = file_settings(data.path, **card.reading | given | {"task": "regression", "positive": None})
    if not card.data.classes:
        return dict(zip(present, read_targets(data, [*present.values()], TargetOptions.of(settings)), strict=True))
    found = zip(present, read_columns(data, [*present.values()]), strict=True)
    return {at: known_classes(column, card.data.classes_of(at), settings.missing) for at, column in found}


def _tell_of_unusual_rows(data: Input, answered: list[tuple[Row, Answer]]) -> None:
    failed = [(row, answer["error"]) for row, answer in answered if answer["error"]]
    counts = Counter({"have no usable target, and are left out": sum(1 for _ in data.unparsed_rows()) - len(answered)})
    if failed:
        counts[f"got no prediction, and are left out; {data.unit} {failed[0][0].line}: {failed[0][1]}"] = len(failed)
    counts["look the same as a training row, which flatters the score"] = sum(
        a.get("novelty") == 0 for _, a in answered
    )
    for what, count in (+counts).items():
        print(f"{data.path}: {count:,} of the rows {what}.", file=sys.stderr)


def _groups(data: Input, rows: list[Row]) -> np.ndarray:
    """Molecules of one scaffold err alike, so the interval resamples scaffolds."""
    if not isinstance(data, MoleculeInput):
        return np.arange(len(rows))
    from graphshift.inputs.structures import structure_of

    structures = (structure_of(row.cells[data.smiles_column], has_stereo=False) for row in rows)
    return codes(each and each.scaffold for each in structures)


def _scores(
    card: Card, at: int, target: Target, scored: list[tuple[Row, Answer]], groups: np.ndarray
) -> dict[str, Any]:
    known = [number for number, (row, _) in enumerate(scored) if target.value_in(row) is not None]
    y, classes = np.array([target.value_in(scored[number][0]) for number in known]), target.classes

    def column(name: str) -> np.ndarray:
        return np.array([scored[number][1][name + card.suffixes[at]] for number in known])

    metric, skill = card.comparison["metric"], None
    if len(known) > 1:
        outputs = column("prediction")[:, None]
        if classes:
            outputs = column("probability")[:, None] - 0.5 if len(classes) == 2 else 1.0 * (outputs == classes)
        skill = skill_of(metric, y, [outputs], constant_outputs(y, len(classes)), groups[known])
    found = {"metric": metric, **{name: skill and getattr(skill, name) for name in ("score", "low", "high")}}
    found |= {"rows": len(known), "constant": skill and skill.baseline}
    if skill and card.reach_of(at) is not None:
        found["coverage"] = float(np.mean((column("lower") <= y) & (y <= column("upper"))))
    return found
