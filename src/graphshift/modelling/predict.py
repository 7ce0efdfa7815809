"""Predict for every row of a file, a chunk at a time."""

import csv
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from graphshift.delivery.scorer import Scorer, chunks
from graphshift.errors import UserError
from graphshift.files import replacing
from graphshift.graphs.store import Graph
from graphshift.inputs.opening import Input, Rejected, Row, open_input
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
) -> tuple[int, int]:
    """Write `out`, and return the number of rows and how many of them have an error."""
    if out.is_dir() or out.suffix.lower() in NOT_CSV:
        raise UserError(f"--out {out}: the predictions are a CSV file. Name one, such as predictions.csv.")
    if out.exists() and not overwrite:
        raise UserError(f"{out} exists. Name another file, or add --overwrite.")
    set_up_process(threads=1)  # reading molecules takes most of the time, and that is one thread's work
    scorer = Scorer(model, plugins)
    data = _open(path, smiles, sheet, scorer.card.smiles)
    scorer.require_kind(data.molecules)
    rows = failures = 0
    with replacing(out) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t" if out.suffix.lower() == ".tsv" else ",", lineterminator="\n")
        writer.writerow(map(as_text, [*_apart_from(scorer.columns, data.header), *scorer.columns]))
        for chunk in chunks(progress(data.rows(), description="Predicting", unit=" rows")):
            for row, result in zip(chunk, scorer.rows([_graph(data, row) for row in chunk]), strict=True):
                writer.writerow(map(as_text, [*row.cells, *(_cell(result.get(name, "")) for name in scorer.columns)]))
                rows, failures = rows + 1, failures + bool(result["error"])
    return rows, failures


def _open(path: Path, smiles: str | None, sheet: str | None, trained_on: str | None) -> Input:
    """The column that had to be named for training is the first guess."""
    if trained_on and not smiles:
        with suppress(UserError):
            return open_input(path, trained_on, sheet)
    return open_input(path, smiles, sheet)


def _apart_from(added: list[str], header: list[str]) -> list[str]:
    """An input column with the name of an added one, as in an earlier output, gets the prefix `input_`."""

    def free(name: str) -> str:
        return free(f"input_{name}") if name in added or name in header else name

    return [free(name) if name in added else name for name in header]


def _graph(data: Input, row: Row) -> Graph | Rejected:
    try:
        return data.graph(row)
    except Rejected as reason:
        return reason


def _cell(value: Any) -> str:
    return f"{value:.6g}" if isinstance(value, float) else value
