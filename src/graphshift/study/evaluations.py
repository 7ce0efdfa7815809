"""Which code scored a run. It is no part of the run's key, so a mended metric scores runs again and trains none."""

from pathlib import Path

from graphshift.files import write_text
from graphshift.keys.digests import digest
from graphshift.study.markers import MARKER_PREFIX, markers_in, remove_markers
from graphshift.study.plan import Run
from graphshift.study.records import record_path

UNMARKED = digest({})  # the key of the first release's evaluation, which left no marker


def evaluation_files(run: Run) -> list[Path]:
    """The files that exist once the run has been scored as its cell asks."""
    record, key = record_path(run.folder, "evaluate"), run.cell.evaluation
    if key is None or (key == UNMARKED and record.exists() and not markers_in(run.folder)):
        return [record]
    return [record, run.folder / f"{MARKER_PREFIX}{key}"]


def is_evaluated(run: Run) -> bool:
    return all(file.exists() for file in evaluation_files(run))


def begin_evaluation(run: Run) -> None:
    """The record comes last, so it never stands beside the marker of other code."""
    record_path(run.folder, "evaluate").unlink(missing_ok=True)
    remove_markers(run.folder)
    write_text(run.folder / f"{MARKER_PREFIX}{run.cell.evaluation}", "")
