"""What each method costs to train."""

from statistics import fmean

from graphshift.progress import duration
from graphshift.report.document import Entry, Section, Table
from graphshift.report.results import CellResult, Column, Results
from graphshift.report.units import NOTHING

HEADER = ["Method", "Device", "Parameters", "Epochs", "Best epoch", "An epoch", "A run", "Peak memory"]


def cost_section(results: Results) -> Section | None:
    tables = [_table(column) for column in results.columns if column.tests]
    total = sum(sum(cell.values("train_seconds")) for cell in results.cells if not cell.cell.members)
    text = (
        f"The finished runs trained for {duration(total)} in all. Times are means over seeds of the wall time in "
        "training steps, without start-up and validation, and depend on what else the machine was doing. Memory is "
        "the largest peak of a training process, on the host."
    )
    return Section("Cost", [text], tables=tables, folds=True) if tables else None


def _table(column: Column) -> Table:
    return Table(column.name, HEADER, [_row(cell) for cell in column.cells.values() if cell.finished], text_columns=2)


def _row(cell: CellResult) -> list[str | Entry]:
    seconds, epochs = fmean(cell.values("train_seconds")), fmean(cell.values("epochs"))
    parameters, memory = cell.values("parameters"), cell.values("peak_memory_mb")
    return [
        cell.name,
        ", ".join(sorted({str(run.provenance.get("device", "unknown")) for run in cell.finished})),
        f"{max(parameters):,.0f}" if parameters else NOTHING,
        f"{epochs:.0f}",
        f"{fmean(cell.values('best_epoch')):.0f}",
        duration(seconds / epochs),
        duration(seconds),
        f"{max(memory):,.0f} MB" if memory else NOTHING,
    ]
