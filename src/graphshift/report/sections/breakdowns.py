"""The test score taken apart: by environment, by end point, and by the part that chose the epoch."""

import math
from collections.abc import Iterator

from graphshift.report.document import Entry, Section, Table
from graphshift.report.environments import Environments
from graphshift.report.notes import dataset_label
from graphshift.report.results import Column, Results
from graphshift.report.units import plural
from graphshift.scoring.metrics import METRICS
from graphshift.scoring.statistics import estimate

MOST_SHOWN = 5
BY_CHOICE = {
    "test": "Test, by validation",
    "test_at_id_best": "Test, by ID validation",
    "id_test": "ID test, by validation",
    "id_test_at_id_best": "ID test, by ID validation",
}


def environments_section(results: Results) -> Section | None:
    text = (
        "An environment is a group of graphs with one value of a column of the data, such as an assay. Worst is each "
        "run's own worst environment, averaged over the seeds. Among many small environments it is low by chance alone."
    )
    tables = [_by_environment(column, each) for column in results.columns for each in column.environments]
    return Section("Environments", [text], tables=tables) if tables else None


def _by_environment(column: Column, found: Environments) -> Table:
    shown = sorted(found.sizes, key=lambda value: -found.sizes[value])[:MOST_SHOWN]
    rows: list[list[str | Entry]] = []
    for method, cell in column.cells.items():
        seeds = [run.seed for run in cell.finished]
        fields = [[found.worst(method, seed) for seed in seeds]]
        fields += [[found.scores[method, seed][value] for seed in seeds] for value in shown]
        rows.append([cell.name, *(column.unit.spread(estimate(values)) for values in fields)])
    notes = [f"In brackets: test graphs. The smallest environment has {plural(min(found.sizes.values()), 'graph')}."]
    if len(shown) < len(found.sizes):
        notes.append(f"These are the largest of {len(found.sizes)} environments. environments.csv has them all.")
    if found.unscored:
        notes.append(f"Left out, because all their test graphs are of one class: {found.unscored}.")
    title = f"{dataset_label(column.dataset)}, by {found.column}: test {column.unit.title}"
    return Table(title, ["Method", "Worst", *(f"{value} ({found.sizes[value]:,})" for value in shown)], rows, notes)


def endpoints_section(results: Results) -> Section | None:
    text = (
        "A data set's score is the mean over its end points, each on the test graphs that have a value for it. An end "
        "point whose test graphs are all of one class has no score, and does not count."
    )
    tables = [table for column in results.columns if column.dataset.endpoints for table in _by_endpoint(column)]
    return Section("End points", [text], tables=tables) if tables else None


def _by_endpoint(column: Column) -> Iterator[Table]:
    if not (predicted := column.predictions()):
        return
    metric, logits = METRICS[column.dataset.metric], predicted.by_method()
    scores = [[metric.by_endpoint(predicted.y, each) for each in logits.get(method, [])] for method in column.cells]

    def shown(values: list[float]) -> str:
        return column.unit.spread(estimate(list(filter(math.isfinite, values))))

    rows: list[list[str | Entry]] = [
        [name, *(shown([run[at] for run in runs]) for runs in scores)]
        for at, name in enumerate(column.dataset.endpoints)
    ]
    header = ["End point", *(cell.name for cell in column.cells.values())]
    yield Table(f"{dataset_label(column.dataset)}: test {column.unit.title}", header, rows)


def epoch_choice_section(results: Results) -> Section | None:
    text = (
        "Every other table keeps the epoch that is best on validation. These data sets also have ID validation graphs, "
        "which are drawn like the training graphs. Without shifted graphs one would have to choose by those."
    )
    tables = [_by_choice(column) for column in results.columns if column.has("test_at_id_best")]
    return Section("Choosing the epoch", [text], tables=tables) if tables else None


def _by_choice(column: Column) -> Table:
    shown = {metric: title for metric, title in BY_CHOICE.items() if column.has(metric)}
    rows: list[list[str | Entry]] = [
        [cell.name, *(column.unit.spread(cell.estimate(metric)) for metric in shown)] for cell in column.cells.values()
    ]
    return Table(f"{dataset_label(column.dataset)}: {column.unit.title}", ["Method", *shown.values()], rows)
