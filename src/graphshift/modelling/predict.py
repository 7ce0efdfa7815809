"""Predict for every row of a file, a chunk at a time."""

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from graphshift.delivery.queries import queries_from
from graphshift.delivery.scorer import Scorer
from graphshift.errors import UserError
from graphshift.files import replacing
from graphshift.modelling.new_files import NewFile
from graphshift.progress import progress
from graphshift.spreadsheet import as_text
from graphshift.training.hardware import set_up_process

NOT_CSV = (".xlsx", ".xls", ".gz", ".bz2", ".xz", ".zip", ".sdf", ".json", ".parquet")


def predict(
    model: Path,
    path: Path,
    out: Path,
    smiles: str | None = None,
    sheet: str | None = None,
    plugins: Iterable[Path] = (),
    overwrite: bool = False,
    encoding: str | None = None,
) -> tuple[int, int]:
    """Write `out`, and return the number of rows and how many of them have an error."""
    if out.is_dir() or out.suffix.lower() in NOT_CSV:
        raise UserError(f"--out {out}: the predictions are a CSV file. Name one, such as predictions.csv.")
    if out.exists() and not overwrite:
        raise UserError(f"{out} exists. Name another file, or add --overwrite.")
    set_up_process(threads=1)  # each core gets a process of its own
    scorer = Scorer(model, plugins)
    data = NewFile(path, smiles, sheet, encoding).opened_for(scorer)
    answers = scorer.each(data.rows(), queries_from(data, scorer.card), all_cores=True)
    rows = failures = 0
    with replacing(out) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t" if out.suffix.lower() == ".tsv" else ",", lineterminator="\n")
        writer.writerow(map(as_text, [*_apart_from(scorer.columns, data.header), *scorer.columns]))
        for row, answer in progress(answers, description="Predicting", unit=" rows"):
            writer.writerow(map(as_text, [*row.cells, *(_cell(answer.get(name, "")) for name in scorer.columns)]))
            rows, failures = rows + 1, failures + bool(answer["error"])
    return rows, failures


def _apart_from(added: list[str], header: list[str]) -> list[str]:
    """An input column with the name of an added one, as in an earlier output, gets the prefix `input_`."""

    def free(name: str) -> str:
        return free(f"input_{name}") if name in added or name in header else name

    return [free(name) if name in added else name for name in header]


def _cell(value: Any) -> str:
    return f"{value:.6g}" if isinstance(value, float) else value
