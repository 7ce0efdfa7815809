"""The tables of scores: one across all data sets, and one in detail for each."""

from collections import Counter
from collections.abc import Callable

from graphshift.report.document import VERDICT_MARKS, Entry, Table
from graphshift.report.marks import mark_notes, marks_of
from graphshift.report.notes import caveat_notes, coverage_notes, dataset_label
from graphshift.report.results import CellResult, Column, Results
from graphshift.report.shortcut_notes import shortcut_notes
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
    rows: list[list[str | Entry]] = []
    for method in results.study.methods:
        rows.append([results.names[method], *(_test_entry(column, method) for column in results.columns)])
        if results.mean_ranks:
            rows[-1].append(f"{results.mean_ranks[method]:.2f}" if method in results.mean_ranks else NOTHING)
    notes = _legend(results) + _notes(results.columns)
    return Table(_overview_title(results), header + ["Mean rank"] * bool(results.mean_ranks), rows, notes)


def column_table(column: Column, in_full: bool = True) -> Table:
    unit, differences = column.unit, column.differences
    is_tested = any(difference.p is not None for difference in differences.values())
    has_interval = any(cell.interval for cell in column.cells.values())
    fields: list[tuple[str, bool, Callable[[CellResult], str | Entry]]] = [
        ("Method", True, lambda c: c.name),
        ("Network", in_full, _network),
        ("Validation", True, lambda c: unit.spread(c.estimate("val"))),
        ("ID test", column.has("id_test"), lambda c: unit.spread(c.estimate("id_test"))),
        ("Test", True, lambda c: _test_entry(column, c.method)),
        ("95% CI", in_full and has_interval, lambda c: unit.interval(c.interval)),
        (f"Minus {column.reference_name}", bool(differences), lambda c: _difference(differences.get(c.method), unit)),
        ("p, Holm", is_tested, lambda c: _p_value(differences.get(c.method))),
    ]
    return Table(
        f"{dataset_label(column.dataset)}: {unit.title}",
        [name for name, is_shown, _ in fields if is_shown],
        [[show(cell) for _, is_shown, show in fields if is_shown] for cell in column.cells.values()],
        _notes([column]),
        text_columns=2 if in_full else 1,
    )


def _notes(columns: list[Column]) -> list[str]:
    caveats = caveat_notes(column.dataset for column in columns)
    return coverage_notes(columns) + mark_notes(columns) + caveats + shortcut_notes(columns)


def _test_entry(column: Column, method: str) -> Entry:
    if method not in column.cells:
        return Entry("")
    text = column.unit.counted(column.tests.get(method), len(column.cells[method].outcomes))
    return Entry(text, method in column.best, column.verdict(method), marks_of(column, method))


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
    if 1 in sizes:
        notes.append("One seed gives no spread and no test: a difference may be chance.")
    if len(results.cells) < len(results.columns) * len(results.study.methods):
        notes.append("An empty cell is not part of the study.")
    if any(column.best for column in results.columns):
        notes.append("Bold: the best mean, whether or not its lead is significant.")
    if any(column.verdict(method) for column in results.columns for method in column.cells):
        marks, reference = " ".join(VERDICT_MARKS.values()), results.names[results.reference]
        notes.append(f"{marks} Better or worse than {reference} (t-test, Holm's correction, p < 0.05).")
    if results.mean_ranks and len(results.ranked_columns) < len(results.columns):
        notes.append(f"Mean rank: over the {len(results.ranked_columns)} data sets on which every method has a score.")
    if lower := [column.name for column in results.columns if not column.higher_is_better]:
        notes.append(f"Lower is better on {', '.join(lower)}.")
    return notes


def _network(result: CellResult) -> str:
    return f"{model['backbone']}, {model['readout']}" if (model := result.cell.network) else NOTHING
