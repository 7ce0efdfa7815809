"""Predict for every row of a file, a chunk at a time."""

import csv
import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from graphshift.delivery.card import Card
from graphshift.delivery.queries import queries_from
from graphshift.delivery.scorer import Answer, Scorer
from graphshift.errors import UserError
from graphshift.files import replacing
from graphshift.inputs.base import Row, listed
from graphshift.modelling.new_files import NewFile
from graphshift.progress import progress
from graphshift.spreadsheet import as_text
from graphshift.training.hardware import set_up_process

NOT_CSV = (".xlsx", ".xls", ".gz", ".bz2", ".xz", ".zip", ".sdf", ".json", ".parquet")


@dataclass(frozen=True)
class Top:
    """Keep only the best rows, the best first."""

    count: int
    by: str | None = None
    lowest: bool = False

    def ranking(self, card: Card) -> Callable[[Answer], float]:
        numbers = card.number_columns
        by = self.by or (None if card.data.endpoints or len(card.data.classes) > 2 else numbers[0])
        if by not in numbers:
            raise UserError(f"Say what --top goes by, with `--by COLUMN`. That is one of {listed(numbers)}.")
        return lambda answer: -answer[by] if self.lowest else answer[by]


def predict(
    model: Path,
    path: Path,
    out: Path,
    smiles: str | None = None,
    sheet: str | None = None,
    plugins: Iterable[Path] = (),
    overwrite: bool = False,
    encoding: str | None = None,
    top: Top | None = None,
) -> tuple[int, int]:
    """Write `out`, and return the number of rows that were read and how many of them have an error."""
    if out.is_dir() or out.suffix.lower() in NOT_CSV:
        raise UserError(f"--out {out}: the predictions are a CSV file. Name one, such as predictions.csv.")
    if out.exists() and not overwrite:
        raise UserError(f"{out} exists. Name another file, or add --overwrite.")
    set_up_process(threads=1)  # each core gets a process of its own
    scorer = Scorer(model, plugins)
    data = NewFile(path, smiles, sheet, encoding).opened_for(scorer)
    rank = top.ranking(scorer.card) if top else None
    counts: Counter[bool] = Counter()

    def answered() -> Iterator[tuple[Row, Answer]]:
        answers = scorer.each(data.rows(), queries_from(data, scorer.card), all_cores=True)
        for row, answer in progress(answers, description="Predicting", unit=" rows"):
            counts[bool(answer["error"])] += 1
            yield row, answer

    kept: Iterable[tuple[Row, Answer]] = answered()
    with replacing(out) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        if top and rank:
            kept = heapq.nlargest(
                top.count, (each for each in kept if not each[1]["error"]), lambda each: rank(each[1])
            )
        writer = csv.writer(file, delimiter="\t" if out.suffix.lower() == ".tsv" else ",", lineterminator="\n")
        writer.writerow(map(as_text, [*_apart_from(scorer.columns, data.header), *scorer.columns]))
        for row, answer in kept:
            writer.writerow(map(as_text, [*row.cells, *(_cell(answer.get(name, "")) for name in scorer.columns)]))
    return counts.total(), counts[True]


def _apart_from(added: list[str], header: list[str]) -> list[str]:
    """An input column with the name of an added one, as in an earlier output, gets the prefix `input_`."""

    def free(name: str) -> str:
        return free(f"input_{name}") if name in added or name in header else name

    return [free(name) if name in added else name for name in header]


def _cell(value: Any) -> str:
    return f"{value:.6g}" if isinstance(value, float) else value
