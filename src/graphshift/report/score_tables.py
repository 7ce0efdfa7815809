"""The tables of scores: one across all data sets, and one in detail for each."""

from collections import Counter
from collections.abc import Callable

from graphshift.report.document import VERDICT_MARKS, Entry, Table
from graphshift.report.notes import caveat_notes, dataset_label, method_label, oracle_notes
from graphshift.report.results import CellResult, Column, Results
from graphshift.report.units import NOTHING, Unit
from graphshift.scoring.statistics import Difference


def headline_table(results: Results) -> Table:
    """The table of table.md and table.tex. One data set leaves room for its validation scores and differences."""
    if len(results.columns) > 1:
        return overview_table(results)
    table = column_table(results.columns[0], in_full=False)
    return Table(table.title, table.header, table.rows, _legend(results) + table.notes)


def overview_table(results: Results) -> Table:
    header = ["Method", *(dataset_label(column.dataset) for column in results.columns)]
    labels = {cell.method: method_label(cell) for cell in sorted(results.study.cells, key=lambda c: c.uses_oracle)}
    rows: list[list[str | Entry]] = []
    for method in results.study.methods:
        rows.append([labels[method], *(_test_entry(column, method) for column in results.columns)])
        if results.mean_ranks:
            rows[-1].append(f"{results.mean_ranks[method]:.2f}" if method in results.mean_ranks else NOTHING)
    notes = _legend(results) + oracle_notes(results.study.cells) + caveat_notes(results.study.datasets)
    return Table(_overview_title(results), header + ["Mean rank"] * bool(results.mean_ranks), rows, notes)


def column_table(column: Column, in_full: bool = True) -> Table:
    unit, differences = column.unit, column.differences
    is_tested = any(difference.p is not None for difference in differences.values())
    has_interval = any(test.interval for test in column.tests.values())
    fields: list[tuple[str, bool, Callable[[CellResult], str | Entry]]] = [
        ("Method", True, lambda c: method_label(c.cell)),
        ("Network", in_full, _network),
        ("Validation", True, lambda c: unit.spread(c.estimate("val"))),
        ("ID test", column.has("id_test"), lambda c: unit.spread(c.estimate("id_test"))),
        ("Test", True, lambda c: _test_entry(column, c.method)),
        ("95% CI", in_full and has_interval, lambda c: unit.interval(t.interval if (t := c.estimate()) else None)),
        (f"Minus {column.reference}", bool(differences), lambda c: _difference(differences.get(c.method), unit)),
        ("p, Holm", is_tested, lambda c: _p_value(differences.get(c.method))),
    ]
    return Table(
        f"{dataset_label(column.dataset)}: {unit.title}",
        [name for name, is_shown, _ in fields if is_shown],
        [[show(cell) for _, is_shown, show in fields if is_shown] for cell in column.cells.values()],
        oracle_notes(cell.cell for cell in column.cells.values()) + caveat_notes([column.dataset]),
        text_columns=2 if in_full else 1,
    )


def _test_entry(column: Column, method: str) -> Entry:
    if method not in column.cells:
        return Entry("")
    text = column.unit.counted(column.tests.get(method), len(column.cells[method].outcomes))
    return Entry(text, method in column.leaders, column.verdict(method))


def _difference(difference: Difference | None, unit: Unit) -> str:
    if difference is None:
        return NOTHING
    interval = f" {unit.interval(difference.interval, signed=True)}" if difference.interval else ""
    return unit.number(difference.value, signed=True) + interval


def _p_value(difference: Difference | None) -> str:
    if difference is None or difference.p_holm is None:
        return NOTHING
    return "<0.001" if difference.p_holm < 0.001 else f"{difference.p_holm:.3f}"


def _overview_title(results: Results) -> str:
    (usual, _), *_ = Counter(column.unit.title for column in results.columns).most_common()
    others = [f"{column.name}: {column.unit.title}" for column in results.columns if column.unit.title != usual]
    return f"Test {usual}" + (f" ({'; '.join(others)})" if others else "")


def _legend(results: Results) -> list[str]:
    sizes = [test.n for column in results.columns for test in column.tests.values()]
    notes = []
    if max(sizes, default=0) > 1:
        exceptions = "" if results.count("finished") == len(results.outcomes) else ", unless a cell gives its n"
        notes.append(f"Mean ± sd over {len(results.study.seeds)} seeds{exceptions}.")
        notes.append("Spreads and 95% intervals cover seeds, not the draw of the test set.")
    if 1 in sizes:
        notes.append("One seed gives no spread and no test: a difference may be chance.")
    if len(results.cells) < len(results.columns) * len(results.study.methods):
        notes.append("An empty cell is not part of the study.")
    if any(column.leaders for column in results.columns):
        notes.append("Bold: the best mean, and all that a test cannot tell from it.")
    if any(column.verdict(method) == "worse" for column in results.columns for method in column.leaders):
        notes[-1] += " That test is corrected for all pairs, so it tells less than the one against the reference."
    if any(column.verdict(method) for column in results.columns for method in column.cells):
        marks = " ".join(VERDICT_MARKS.values())
        notes.append(f"{marks} Better or worse than {results.reference} (Welch's test, Holm's correction, p < 0.05).")
    if results.mean_ranks and len(results.ranked_columns) < len(results.columns):
        notes.append(f"Mean rank: over the {len(results.ranked_columns)} data sets on which every method has a score.")
    if lower := [column.name for column in results.columns if not column.higher_is_better]:
        notes.append(f"Lower is better on {', '.join(lower)}.")
    return notes + _network_notes(results)


def _network_notes(results: Results) -> list[str]:
    """A row on another network than its reference compares networks as well as methods."""
    unlike = {
        f"{method} ({part} {cell.cell.model[part]})": None
        for column in results.columns
        for method, cell in column.cells.items()
        for part in ("backbone", "readout")
        if cell.cell.model and cell.cell.model[part] != _usual_network(column)[part]
    }
    return [f"On another network than {results.reference}: {', '.join(unlike)}."] if unlike else []


def _network(result: CellResult) -> str:
    return f"{model['backbone']}, {model['readout']}" if (model := result.cell.model) else NOTHING


def _usual_network(column: Column) -> dict[str, object]:
    """The reference's, or if that is no network the first one's."""
    reference_first = sorted(column.cells.values(), key=lambda each: each.method != column.reference)
    return next(each.cell.model for each in reference_first if each.cell.model)
