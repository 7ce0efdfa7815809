"""One bar for a whole study, drawn beside the workflow. In a log it is an occasional line."""

import sys
import threading
import time
from contextlib import suppress

from tqdm import tqdm

from graphshift.errors import UserError
from graphshift.progress import clear_line, duration
from graphshift.study.attempts import last_tried
from graphshift.study.pace import Standing
from graphshift.study.plan import Study

TERMINAL_SECONDS, LOG_SECONDS = 2.0, 120.0  # between two drawings
BUSY_SHARE = 0.02  # of one core, at most: a large study is looked at less often


class ProgressBar:
    def __init__(self, study: Study) -> None:
        self.study, self.is_over, self.since = study, threading.Event(), time.time()
        self.thread = threading.Thread(target=self._follow, daemon=True)

    def start(self) -> None:
        self.thread.start()

    def finish(self) -> None:
        self.is_over.set()
        if self.thread.is_alive():
            self.thread.join()
        clear_line(sys.stderr)

    def _follow(self) -> None:
        # The cursor rests at the start of the bar, so that whoever prints next clears it and takes its place.
        wait = least = TERMINAL_SECONDS if sys.stderr.isatty() else LOG_SECONDS
        while not self.is_over.wait(wait):
            started = time.thread_time()
            with suppress(UserError, OSError):  # a job may remove a file while it is read
                text = bar_text(Standing(self.study), self.since)
                clear_line(sys.stderr)
                print(text, end="\r" if sys.stderr.isatty() else "\n", file=sys.stderr, flush=True)
            wait = max(least, (time.thread_time() - started) / BUSY_SHARE)


def bar_text(standing: Standing, since: float = 0.0) -> str:
    """The bar counts epochs, so that it moves during a long run. A failure before `since` will be tried again."""
    words = f"{standing.ended} of {standing.total} runs"
    if failed := sum(last_tried(state.run) >= since for state in standing.having("failed")):
        words += f", {failed} failed"
    if standing.counts["running"] and (seconds := standing.seconds_left()):
        words += f", about {duration(seconds)} left"
    done = sum(standing.share_done(state) for state in standing.states)
    return tqdm.format_meter(done, standing.total, 0, bar_format="{percentage:3.0f}% |{bar:20}| ") + words
