"""The trials of a tuned study."""

from graphshift.progress import duration
from graphshift.report.document import Entry, Section, Table
from graphshift.report.notes import caveat_notes, dataset_label
from graphshift.report.results import Results
from graphshift.report.units import NOTHING, Unit, plural
from graphshift.study.plan import Cell
from graphshift.study.records import Record, find_record


def tuning_section(results: Results) -> Section | None:
    study = results.study
    if not (tuned := [cell for cell in study.cells if cell.trials]):
        return None
    text = (
        f"Each method has {plural(len(tuned[0].trials), 'trial')} on each data set, all on seed {study.trial_seed}; "
        "the first has the study's own settings. The best validation score wins, and only the winner is run on all "
        "seeds and shown the test set. As the best of several, the winner's validation score is optimistic. The "
        "intervals on this page do not cover the luck of the search."
    )
    tables = [_table(cell, results.names[cell.method], study.trial_seed) for cell in tuned]
    return Section("Tuning", [text], tables=tables, folds=True)


def _table(cell: Cell, name: str, seed: int) -> Table:
    unit = Unit.of(cell.dataset.metric)
    searched = sorted({key for trial in cell.trials for key in trial.drawn})
    winner = [trial.folder for trial in cell.trials].index(cell.folder) + 1 if cell.is_chosen else None
    rows: list[list[str | Entry]] = []
    for number, trial in enumerate(cell.trials, 1):
        record = find_record(trial.run(seed).folder, "train")
        seconds = record.metrics.get("train_seconds") if record else None
        texts = [
            f"{number} (chosen)" if number == winner else str(number),
            _score(record, unit),
            *(str(_setting(trial, key)) for key in searched),
            NOTHING if seconds is None else duration(seconds),
        ]
        rows.append([Entry(text, bold=number == winner) for text in texts])
    title = f"{name} on {dataset_label(cell.dataset)}: " + (f"trial {winner}" if winner else "no winner yet")
    return Table(title, ["Trial", f"Val. {unit.title}", *searched, "Time"], rows, caveat_notes([cell.dataset]))


def _score(record: Record | None, unit: Unit) -> str:
    if record is None:
        return "missing"
    return unit.number(record.metrics["val"]) if record.status == "finished" else record.status


def _setting(trial: Cell, key: str) -> object:
    """The resolved value, which the first trial has too, though it draws nothing."""
    group, _, name = key.rpartition(".")
    return getattr(trial, group or "settings")[name]
