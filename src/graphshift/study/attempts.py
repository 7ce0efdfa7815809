"""One try at training or scoring a run. However it ends, the run's record says so."""

import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from graphshift.errors import UserError
from graphshift.study.plan import Run, Study
from graphshift.study.processes import Process, note_of
from graphshift.study.records import STARTED_RUN, Record, read_record

KILLED = "it was killed before it finished, by a person, a time limit or a lack of memory"
LONGEST_ERROR = 500  # characters


@contextmanager
def attempt(run: Run) -> Iterator[None]:
    _require_free(run, Process.at_work_on(run))
    Process.own().take(run)
    try:
        if (record := started_record(run)) and record.status == "failed":
            record.status, record.ended = "running", None
            record.details.pop("error", None)
            record.write(run.folder / STARTED_RUN)
        yield
    except BaseException as error:
        _record_failure(run, _last_words(error))
        raise
    finally:
        note_of(run).unlink(missing_ok=True)


def started_record(run: Run) -> Record | None:
    return read_record(run.folder / STARTED_RUN) if (run.folder / STARTED_RUN).exists() else None


def last_tried(run: Run) -> float:
    """A moment of a failed run's last attempt: its end or, since a kill records none, its start."""
    if process := Process.at_work_on(run):
        return process.started
    record = started_record(run)
    return record.ended if record and record.ended else 0.0


def record_kills(study: Study) -> None:
    """A killed process cannot record its own end."""
    for run in study.possible_runs:
        if (process := Process.at_work_on(run)) and not process.is_alive():
            _record_failure(run, KILLED)
            note_of(run).unlink()


def require_no_local_job(study: Study) -> None:
    """A job can outlive the Snakemake that started it."""
    for run in study.possible_runs:
        if (process := Process.at_work_on(run)) and not process.slurm_job:
            _require_free(run, process)


def _require_free(run: Run, process: Process | None) -> None:
    if process and process.is_alive():
        raise UserError(
            f"{run} is being worked on by {process}. Wait for that, or stop it; the run keeps its finished epochs. "
            f"If it has ended, delete {note_of(run)}."
        )


def _record_failure(run: Run, error: str) -> None:
    record = started_record(run) or Record(stage="train", name=str(run), params=run.params)
    record.status, record.ended = "failed", time.time()
    record.details["error"] = error
    record.write(run.folder / STARTED_RUN)


def _last_words(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return "it was interrupted"
    text = str(error) if isinstance(error, UserError) else "".join(traceback.format_exception_only(error))
    return " ".join(text.split())[:LONGEST_ERROR]
