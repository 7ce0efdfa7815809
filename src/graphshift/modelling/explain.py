"""A page that shows, for each molecule of a file, which atoms move its prediction and what the model knew like it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from graphshift.delivery.card import Card
from graphshift.delivery.masking import contributions
from graphshift.delivery.neighbours import TRAINING, Neighbours
from graphshift.delivery.queries import Prepared, queries_from
from graphshift.delivery.scorer import Scorer
from graphshift.errors import UserError
from graphshift.files import write_text
from graphshift.inputs.base import Row, column_index
from graphshift.inputs.cells import clean, plain_name
from graphshift.inputs.depicting import Colour, depiction
from graphshift.inputs.parsing import for_predicting, written_numbers
from graphshift.modelling.new_files import NewFile
from graphshift.parallel import in_parallel
from graphshift.progress import progress
from graphshift.report.document import Picture
from graphshift.report.writers.page import template
from graphshift.spreadsheet import csv_text
from graphshift.training.hardware import set_up_process

PAGE, ATOMS = "index.html", "atoms.csv"
MOST_ROWS, MOST_ATOMS = 1000, 150  # each atom costs a prediction
NEIGHBOURS = 3
RAISES, LOWERS = np.array([0.90, 0.45, 0.10]), np.array([0.20, 0.55, 0.85])


@dataclass
class Explained:
    line: int
    name: str
    smiles: str
    error: str = ""
    answer: str = ""
    effects: np.ndarray = field(default_factory=lambda: np.empty(0))  # in the order of the model's atoms
    numbers: list[int] = field(default_factory=list)  # of those atoms, as the user wrote them
    neighbours: list[Picture] = field(default_factory=list)
    svg: bytes = b""


def explain(
    model: Path, file: NewFile, out: Path, target: str | None, plugins: Iterable[Path] = (), overwrite: bool = False
) -> tuple[int, int]:
    """Return the number of rows, and how many of them could not be explained."""
    if out.exists() and not out.is_dir():
        raise UserError(f"{out} is a file. Name a folder.")
    if not overwrite and (taken := [name for name in (PAGE, ATOMS) if (out / name).exists()]):
        raise UserError(f"{out / taken[0]} exists. Name another folder, or add --overwrite.")
    set_up_process(threads=1)
    card = (scorer := Scorer(model, plugins)).card
    if not card.data.molecules:
        raise UserError(f"`explain` draws molecules, and {model} was trained on other graphs.")
    end_point, data = 0 if target is None else column_index(card.targets, target, model), file.opened_for(scorer)
    if len(rows := list(islice(data.rows(), MOST_ROWS + 1))) > MOST_ROWS:
        raise UserError(
            f"{data.path} has more than the limit of {MOST_ROWS:,} rows to explain. Pick some first, "
            "for example with `graphshift predict --top 50`."
        )
    query_of, known = queries_from(data, card), Neighbours(model) if (model / TRAINING).exists() else None
    names = [at for at, name in enumerate(data.header) if {"name", "id"} & set(plain_name(name).split())]

    def explained(chunk: list[Row]) -> Iterator[Explained]:
        for row in chunk:
            query = query_of(row)
            found = Explained(
                row.line, row.cells[names[0]] if names else "", clean(row.cells[data.naming_columns()[0]])
            )
            (answer,), whole = scorer.rows([query]), scorer.prepared(query)
            if answer["error"] or not isinstance(whole, Prepared):
                found.error = answer["error"]
            elif whole.molecule.GetNumAtoms() > MOST_ATOMS:
                found.error = f"it has more than the limit of {MOST_ATOMS} atoms to explain"
            else:
                found.answer, found.effects = (
                    _in_words(answer, card, end_point),
                    contributions(scorer, whole, query, end_point),
                )
                found.numbers = written_numbers(query.subject, card.data.standardise)
                found.neighbours = _neighbours(known, whole, card, end_point) if known else []
            yield found

    found = list(progress(in_parallel(explained, rows, 4), description="Explaining", total=len(rows), unit=" rows"))
    _write(out, found, card, end_point, {"file": data.path.name, "unit": data.unit, "has_neighbours": bool(known)})
    return len(found), sum(bool(each.error) for each in found)


def _in_words(answer: dict[str, Any], card: Card, end_point: int) -> str:
    own = {
        name: answer.get(name + card.suffixes[end_point]) for name in ("prediction", "probability", "lower", "upper")
    }
    if classes := card.data.classes_of(end_point):
        of = f" of {classes[1]}" if len(classes) == 2 else ""
        said = f"{own['prediction']} (probability{of} {own['probability']:.2f})"
    else:
        said = f"{own['prediction']:#.3g}" + (
            f" ({own['lower']:#.3g} to {own['upper']:#.3g})" if own["lower"] is not None else ""
        )
    return f"Predicted {said}; novelty {answer['novelty']:.2f}"


def _neighbours(known: Neighbours, whole: Prepared, card: Card, end_point: int) -> list[Picture]:
    classes, pictures = card.data.classes_of(end_point), []
    for each in known.nearest(whole.graph.notes["fingerprint"], end_point, NEIGHBOURS):
        measured = classes[int(each.y)] if classes else f"{each.y:#.3g}"
        caption = [
            f"Measured {measured}; similarity {each.similarity:.2f}",
            f"Training line {each.line}: {each.smiles}",
        ]
        pictures.append(Picture(depiction(each.smiles, width=260), caption))
    return pictures


def _write(out: Path, found: list[Explained], card: Card, end_point: int, about: dict[str, Any]) -> None:
    """One scale of colours serves the whole page, so that a small effect looks small."""
    sizes = np.abs(np.concatenate([[0.0], *(each.effects for each in found)]))
    full = float(np.quantile(sizes, 0.95)) or 1.0
    for each in (each for each in found if not each.error):
        colours = {atom: _colour(effect / full) for atom, effect in enumerate(each.effects.tolist())}
        each.svg = depiction(for_predicting(each.smiles, card.data.standardise), colours, width=400)
    rows = [
        {"line": each.line, "atom": atom, "contribution": float(f"{effect:.6g}")}
        for each in found
        for atom, effect in sorted(zip(each.numbers, each.effects.tolist(), strict=True))
    ]
    classes = card.data.classes_of(end_point)
    moved = (
        "the prediction"
        if not classes
        else f"the probability of {classes[1] if len(classes) == 2 else 'the predicted class'}"
    )
    target = card.targets[end_point] if card.targets else "the target"
    write_text(out / ATOMS, csv_text(rows, ("line", "atom", "contribution")))
    write_text(
        out / PAGE, template("explain.html").render(molecules=found, target=target, moved=moved, full=full, **about)
    )


def _colour(strength: float) -> Colour:
    red, green, blue = (1 + min(abs(strength), 1) * ((RAISES if strength > 0 else LOWERS) - 1)).tolist()
    return red, green, blue
