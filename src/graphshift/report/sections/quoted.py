"""Published scores, kept apart from all that was measured."""

import csv
import math
from collections.abc import Iterator
from pathlib import Path

from graphshift.report.document import Entry, Section, Table
from graphshift.report.notes import caveat_notes, dataset_label
from graphshift.report.results import Results
from graphshift.report.units import NOTHING
from graphshift.study.plan import Dataset

CVG_TEXT = (
    "Quoted, not measured: Table 1 of “Constrained Variational Generation for Generalizable Graph Learning” "
    "(anonymous authors). Test accuracy in %, or ROC-AUC for Molhiv; mean ± sd of ten seeds. The paper's data, code "
    "and budget are not this study's, so these figures enter no test, rank or figure here."
)
GOOD_TEXT = (
    "Quoted, not measured: published scores on the GOOD benchmark (Gui et al., 2022), beside this study's. The "
    "leaderboard's are of ten seeds, with tuned settings, a width of 300 and at least 200 epochs. They enter no test, "
    "rank or figure here."
)


def quoted_section(results: Results) -> Section | None:
    if not results.study.report.quoted:
        return None
    found = {CVG_TEXT: list(_cvg_table(results)), GOOD_TEXT: list(_good_tables(results))}
    texts = [text for text, tables in found.items() if tables]
    nothing = "Neither the CVG paper's Table 1 nor GOOD's leaderboard has any of this study's cells."
    return Section("Quoted scores", texts or [nothing], tables=[table for each in found.values() for table in each])


def _published(file: str) -> list[dict[str, str]]:
    with Path(__file__).with_name(file).open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


def _unchanged_methods(results: Results) -> list[str]:
    """A variant is not the method that was published."""
    return list(dict.fromkeys(cell.method for cell in results.study.cells if cell.method == cell.base))


def _good_tables(results: Results) -> Iterator[Table]:
    published, methods = {line["method"]: line for line in _published("good_scores.csv")}, _unchanged_methods(results)
    for column in results.columns:
        settings = column.dataset.settings
        name = f"{column.dataset.source}-{settings.get('domain')}-{settings.get('shift')}"
        quoted = {method: line for method, line in published.items() if method in methods and line.get(name)}
        if quoted and _is_whole(column.dataset):
            rows: list[list[str | Entry]] = [
                [
                    cell.name,
                    quoted[method]["source"] if method in quoted else NOTHING,
                    quoted[method][name] if method in quoted else NOTHING,
                    column.unit.spread(cell.estimate()),
                ]
                for method, cell in column.cells.items()
            ]
            header = ["Method", "Quoted from", "Quoted", "Measured here"]
            yield Table(f"{column.name}: test {column.unit.title}", header, rows, text_columns=2)


def _is_whole(dataset: Dataset) -> bool:
    """Whether it has its authors' parts, with all their graphs."""
    is_cut = any(dataset.split.get(key) for key in ("max_train", "max_val", "max_test", "validate_on_largest"))
    return dataset.split["by"] == "source" and dataset.settings.get("scale", 1) == 1 and not is_cut


def _cvg_table(results: Results) -> Iterator[Table]:
    published = _published("cvg_table_1.csv")
    columns = [(data, line) for data in results.study.datasets for line in published if _describes(line, data)]
    if columns and (methods := [method for method in _unchanged_methods(results) if method in published[0]]):
        datasets = [dataset for dataset, _ in columns]
        rows: list[list[str | Entry]] = [
            [results.names[method], *(line[method] for _, line in columns)] for method in methods
        ]
        header = ["Method", *map(dataset_label, datasets)]
        yield Table("Quoted from the CVG paper", header, rows, caveat_notes(datasets))


def _describes(line: dict[str, str], dataset: Dataset) -> bool:
    if line["source"] != dataset.source:
        return False
    return not line["bias"] or math.isclose(float(line["bias"]), dataset.settings["bias"], abs_tol=1e-3)
