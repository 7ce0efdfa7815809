"""The CVG paper's published scores, kept apart from all that was measured."""

import csv
import math
from pathlib import Path

from graphshift.report.document import Entry, Section, Table
from graphshift.report.notes import caveat_notes, dataset_label
from graphshift.report.results import Results
from graphshift.study.plan import Dataset

QUOTED = Path(__file__).with_name("cvg_table_1.csv")
SOURCE = (
    "Quoted, not measured: Table 1 of “Constrained Variational Generation for Generalizable Graph Learning” "
    "(anonymous authors). Test accuracy in %, or ROC-AUC for Molhiv; mean ± sd of ten seeds. The paper's data, code "
    "and budget are not this study's, so these figures enter no test, rank or figure here."
)


def quoted_section(results: Results) -> Section | None:
    if not results.study.report.quoted:
        return None
    with QUOTED.open(encoding="utf-8", newline="") as file:
        published = list(csv.DictReader(file))
    columns = [(data, line) for data in results.study.datasets for line in published if _describes(line, data)]
    # A variant is not the method that the paper ran.
    unchanged = dict.fromkeys(cell.method for cell in results.study.cells if cell.method == cell.base)
    methods = [method for method in unchanged if method in published[0]]
    if not (columns and methods):
        return Section("Quoted scores", ["The CVG paper's Table 1 has none of this study's cells."])
    datasets = [dataset for dataset, _ in columns]
    rows: list[list[str | Entry]] = [
        [results.names[method], *(line[method] for _, line in columns)] for method in methods
    ]
    table = Table("Quoted from the CVG paper", ["Method", *map(dataset_label, datasets)], rows, caveat_notes(datasets))
    return Section("Quoted scores", [SOURCE], tables=[table])


def _describes(line: dict[str, str], dataset: Dataset) -> bool:
    if line["source"] != dataset.source:
        return False
    return not line["bias"] or math.isclose(float(line["bias"]), dataset.settings["bias"], abs_tol=1e-3)
