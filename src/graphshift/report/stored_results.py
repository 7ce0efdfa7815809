"""A study's results, read back as a pandas table."""

import os
from pathlib import Path

import pandas as pd

from graphshift.errors import UserError
from graphshift.files import damaged, users_path
from graphshift.report.run_settings import settings_of
from graphshift.spreadsheet import from_text
from graphshift.study.manifest import MANIFEST, read_manifest
from graphshift.study.plan import RESULTS

TEXT_COLUMNS = ("dataset", "method", "base", "backbone", "readout", "status", "metric", "path", "device", "reason")


def load_results(folder: str | os.PathLike[str]) -> pd.DataFrame:
    """The runs of a results folder, such as `results/quick`: a row for each, with the columns of its `runs.csv`.

    Names are plain text: `007` is no number, `NA` is not missing, and `=x` has no quote before it.
    """
    folder = users_path(folder)
    file = folder / "runs.csv"
    if not file.is_file():
        raise UserError(f"{folder} holds no runs.csv. {_way_out(folder)}")
    text_columns = {*TEXT_COLUMNS, *_text_settings(folder)}
    try:
        runs = pd.read_csv(
            file,
            dtype=dict.fromkeys(text_columns, str),
            keep_default_na=False,
            na_values=[""],
            low_memory=False,
        )
    except ValueError as error:
        raise damaged(file, str(error).strip()) from None
    for name in text_columns.intersection(runs.columns):
        runs[name] = runs[name].map(from_text, na_action="ignore")
    return runs


def _text_settings(folder: Path) -> set[str]:
    """A CSV file cannot tell the label `1` from the number, but the manifest can."""
    cells = read_manifest(folder).cells if (folder / MANIFEST).exists() else []
    return {name for cell in cells for name, value in settings_of(cell).items() if isinstance(value, str)}


def _way_out(folder: Path) -> str:
    found = sorted(str(file.parent) for place in (folder, folder / RESULTS) for file in place.glob("*/runs.csv"))
    return f"Name one of {', '.join(found)}." if found else "Name a study's folder, such as results/quick."
