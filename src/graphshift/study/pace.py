"""How far a study is, and how long the rest will take at the pace of what has run."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from graphshift.study.attempts import started_record
from graphshift.study.plan import Cell, Run, Study
from graphshift.study.records import HISTORY, find_record, read_history
from graphshift.study.states import State, state_of
from graphshift.study.tuning import with_winners

START_UP_SECONDS = 5.0  # of a job, which imports torch and loads its data: a guess, that matters in tiny studies only


@dataclass(frozen=True)
class Timing:
    """What one run shows of its cell's cost."""

    epochs: int
    epoch_seconds: float  # with validation


def timing_of(run: Run) -> Timing | None:
    """From its record if it is trained, and otherwise from its epochs so far."""
    if record := find_record(run.folder, "train"):
        epochs, stepping, ended = int(record.metrics["epochs"]), record.metrics["train_seconds"], record.ended
    elif (record := started_record(run)) and (history := read_history(run.folder)):
        epochs, stepping = len(history), sum(line["train_seconds"] for line in history)
        ended = (run.folder / HISTORY).stat().st_mtime
    else:
        return None
    if not epochs or ended is None:
        return None
    # After a resume the clock has also run while the run did not. A file's age does not survive a copy either.
    seconds = stepping if record.details.get("resumes") else min(max(ended - record.started, stepping), 3 * stepping)
    return Timing(epochs, seconds / epochs)


def planned_epochs(cell: Cell) -> int:
    return cell.training.get("epochs", 0 if cell.members else 1)


class Standing:
    """A study at one moment: every run and tuning trial with its state."""

    def __init__(self, study: Study) -> None:
        self.study = with_winners(study)
        runs = {run.folder: state_of(run, is_trial=True) for run in self.study.trials}
        runs |= {run.folder: state_of(run) for run in self.study.runs}
        # Until its trials end, a tuned cell's other seeds have no folder. Its first trial stands in for their cost.
        unchosen = [cell for cell in self.study.cells if not cell.is_chosen]
        self.unchosen = [cell.run(seed) for cell in unchosen for seed in study.seeds if seed != study.trial_seed]
        self.states = list(runs.values())

    @property
    def total(self) -> int:
        return len(self.states) + len(self.unchosen)

    @cached_property
    def counts(self) -> dict[str, int]:
        found = Counter(state.status for state in self.states) + Counter(waiting=len(self.unchosen))
        return {status: found[status] for status in ("finished", "diverged", "running", "failed", "waiting")}

    @property
    def ended(self) -> int:
        return self.counts["finished"] + self.counts["diverged"]

    def having(self, status: str) -> list[State]:
        return [state for state in self.states if state.status == status]

    @cached_property
    def timings(self) -> dict[State, Timing]:
        return {state: timing for state in self.states if (timing := timing_of(state.run))}

    def job_seconds_left(self) -> float | None:
        """Summed over jobs. A cell that has not begun goes at its data set's pace, or else at the study's.

        A pace is per unit of `step_cost`, because the costliest methods run first and would overstate the rest.
        """
        paces = defaultdict(list)
        for state, timing in self.timings.items():
            for kin in _kinds(state.run.cell):
                paces[kin].append(timing.epoch_seconds / state.run.cell.step_cost)
        left = [(run.cell, planned_epochs(run.cell)) for run in self.unchosen]
        left += [(state.run.cell, self.epochs_left(state)) for state in self.states if not state.has_ended]
        if left and not paces:
            return None
        means = {kin: fmean(seconds) for kin, seconds in paces.items()}
        return sum(
            2 * START_UP_SECONDS + epochs * cell.step_cost * next(means[kin] for kin in _kinds(cell) if kin in means)
            for cell, epochs in left
        )

    def seconds_left(self) -> float | None:
        """With as many jobs at once as run now, or with one."""
        seconds = self.job_seconds_left()
        return None if seconds is None else seconds / max(1, self.counts["running"])

    def share_done(self, state: State) -> float:
        epochs = planned_epochs(state.run.cell)
        return 1 - self.epochs_left(state) / epochs if epochs else float(state.has_ended)

    def epochs_left(self, state: State) -> int:
        """At most, since `patience` may stop a run sooner."""
        done = self.timings[state].epochs if state in self.timings else 0
        return 0 if state.is_trained else max(0, planned_epochs(state.run.cell) - done)


def _kinds(cell: Cell) -> list[tuple[str, ...]]:
    return [(cell.dataset.name, cell.method), (cell.dataset.name,), ()]
