"""Work shared out over the cores, in order and in flat memory."""

import multiprocessing
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import chain, islice
from typing import Any, TypeVar

from graphshift.errors import UserError

CORES_VARIABLE = "GRAPHSHIFT_CORES"
Item = TypeVar("Item")
Result = TypeVar("Result")

_limit: ContextVar[int | None] = ContextVar("cores", default=None)
_work: Callable[[Any], Any]  # in a worker, what it does with each chunk


def chunks(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


def cores() -> int:
    """Those that this process may use."""
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    asked = os.environ.get(CORES_VARIABLE, str(available))
    if not asked.isdecimal() or not int(asked):
        raise UserError(f"{CORES_VARIABLE} is {asked!r}. Set it to a number of cores, such as 4.")
    return min(int(asked), available, max(_limit.get() or available, 1))


@contextmanager
def limited_to(count: int | None) -> Iterator[None]:
    """Within this, work is shared out over at most `count` cores."""
    token = _limit.set(count)
    try:
        yield
    finally:
        _limit.reset(token)


def in_parallel(work: Callable[[list[Item]], Iterable[Result]], items: Iterable[Item], size: int) -> Iterator[Result]:
    """The results of `work` on `size` items at a time. Workers are forked, so `work` may hold a loaded model."""
    pieces = chunks(items, size)
    first = list(islice(pieces, 2))
    if len(first) < 2 or cores() == 1 or multiprocessing.current_process().daemon:
        yield from chain.from_iterable(map(work, chain(first, pieces)))
        return
    pending: deque[Future[list[Result]]] = deque()
    pool = ProcessPoolExecutor(cores(), multiprocessing.get_context("fork"), _start_worker, (work, os.getpid()))
    try:
        for piece in chain(first, pieces):
            pending.append(pool.submit(_do, piece))
            if len(pending) > 2 * cores():
                yield from pending.popleft().result()
        for future in pending:
            yield from future.result()
    except BrokenProcessPool:
        raise UserError(f"A worker died, perhaps for lack of memory. Try again with {CORES_VARIABLE}=1.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def end_with_parent(parent: int) -> None:
    """From now on, this process and all below it end as soon as `parent` has, however it was stopped."""
    import psutil  # here, because the check of a GPU runs with few packages

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        for process in (*psutil.Process().children(recursive=True), psutil.Process()):
            with suppress(psutil.NoSuchProcess):
                process.kill()

    threading.Thread(target=watch, daemon=True).start()


def _start_worker(work: Callable[[Any], Any], parent: int) -> None:
    global _work
    _work = work
    os.environ[CORES_VARIABLE] = "1"
    end_with_parent(parent)


def _do(piece: list[Any]) -> list[Any]:
    return list(_work(piece))
