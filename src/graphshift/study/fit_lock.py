"""One workflow at a time in a folder from `graphshift fit`, whether `fit` or `snakemake` started it.

Snakemake's own lock outlives a kill, and does not cover what `fit` writes before the workflow starts.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from graphshift.errors import UserError
from graphshift.parallel import end_with_parent

MARK = ".fit"  # of a folder from `fit`
LOCK = ".fit.lock"
HOLDER = "GRAPHSHIFT_FIT"  # tells a workflow which process started it, and holds the lock for it


def locked(folder: Path) -> BaseFileLock:
    """The lock is held until it is released, or dropped, or its process ends."""
    lock = FileLock(folder / LOCK, blocking=False, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        where = folder.resolve()
        raise UserError(f"Another fit is at work in {where}, or `snakemake` is. Wait for it to end.") from None
    return lock


@contextmanager
def held(folder: Path) -> Iterator[None]:
    lock = locked(folder)
    try:
        yield
    finally:
        lock.release()


def guard_workflow() -> BaseFileLock | None:
    if holder := os.environ.pop(HOLDER, None):
        end_with_parent(int(holder))
        return None
    return locked(Path()) if Path(MARK).exists() else None
