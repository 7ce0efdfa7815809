"""Keep MLflow up to date while a workflow runs, from one process that can never fail the workflow."""

import os
import re
import select
import subprocess
import sys
import time

from graphshift.errors import UserError
from graphshift.study.plan import Study
from graphshift.tracking.mlflow_copy import copy_records
from graphshift.tracking.mlflow_store import tracking_uri
from graphshift.tracking.usage import note_start

INTERVAL_SECONDS = 20
BUSY_SHARE = 0.05  # of one core, at most: a large study is copied less often


class Watcher:
    """A `graphshift sync --watch` that copies once more and ends when this process closes its pipe, or dies."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None

    def start(self, study: Study) -> None:
        note_start(study)
        command = [sys.executable, "-P", "-m", "graphshift", "sync", "--watch"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE)

    def finish(self) -> None:
        if self.process:
            self.process.communicate()


def sync(warned: set[str] | None = None) -> int:
    """Copy once, and return the number of runs that changed. A warning in `warned` is not repeated."""
    warned = set() if warned is None else warned
    try:
        copied, problems = copy_records()
    except Exception as error:  # MLflow passes on the errors of many libraries
        failure = re.sub(r"//[^/\s]*@", "//", f"{tracking_uri()} ({type(error).__name__}: {error}")  # no password
        raise UserError(
            f"Could not copy the records to MLflow at {failure[:300]}). "
            "No result is lost: check MLFLOW_TRACKING_URI, then run `graphshift sync`."
        ) from None
    for problem in problems:
        if problem not in warned:
            print(f"warning: {problem}", file=sys.stderr)
    warned.update(problems)
    return copied


def watch() -> None:
    wait, has_warned, is_last = float(INTERVAL_SECONDS), False, False
    warned: set[str] = set()
    while not is_last:
        is_last = bool(select.select([sys.stdin], [], [], wait)[0]) and not os.read(sys.stdin.fileno(), 1024)
        started = time.process_time()
        try:
            sync(warned)
        except UserError as error:
            if is_last or not has_warned:
                print(f"warning: {error}", file=sys.stderr)
            has_warned = True
        wait = max(INTERVAL_SECONDS, (time.process_time() - started) / BUSY_SHARE)
