"""The tables of docs/results.md hold the scores of the runs that are kept beside it."""

import re

import pandas as pd
import pytest

from tests.projects import ROOT

PAGE = (ROOT / "docs/results.md").read_text(encoding="utf-8")
SCORES = {"Test": "test", "Validation": "val"}


def tables_of(file):
    """The score tables between the link to this file and the next such link, as rows of cells."""
    (text,) = re.findall(rf"\(results/{re.escape(file.name)}\)(.*?)(?=\(results/|\Z)", PAGE, re.DOTALL)
    for table in re.findall(rf"^\| (?:{'|'.join(SCORES)}) \|.*\n(?:\|.*\n)+", text, re.MULTILINE):
        yield [[cell.strip(" `▲▼°") for cell in line.split("|")[1:-1]] for line in table.splitlines()]


def written(cell, score):
    scale, digits = (1, 2) if set(cell.metric) == {"rmse"} else (100, 1)
    return f"{scale * cell[score].mean():.{digits}f} ± {scale * cell[score].std():.{digits}f}"


@pytest.mark.parametrize("file", sorted(ROOT.glob("docs/results/*.csv")), ids=lambda file: file.stem)
def test_a_table_shows_every_cell_of_its_runs(file):
    runs, tables = pd.read_csv(file), list(tables_of(file))
    assert tables
    for (score, *datasets), _, *rows in tables:
        shown = {(row[0], name): cell for row in rows for name, cell in zip(datasets, row[1:], strict=True) if cell}
        assert shown == {key: written(cell, SCORES[score]) for key, cell in runs.groupby(["method", "dataset"])}


def test_the_page_on_methods_shows_the_same_runs():
    page = (ROOT / "docs/methods.md").read_text(encoding="utf-8").replace(" °", "")
    shown = re.findall(r"^\| `(\w+)` \| [\d. ±]+ \| ([\d. ±]+) \| ([\d.]+) \| ?([\d.]*) \|", page, re.MULTILINE)
    cells = pd.read_csv(ROOT / "docs/results/laptop.csv").query("dataset == 'spmotif-0.9'").groupby("method")
    assert len(shown) == 14
    for method, test, val, auc in shown:
        runs = cells.get_group(method)
        assert test == f"{100 * runs.test.mean():.1f} ± {100 * runs.test.std():.1f}"
        assert (val, auc or "nan") == (f"{100 * runs.val.mean():.1f}", f"{runs.motif_auc.mean():.2f}")
