"""Progress of long loops: a bar on a terminal, an occasional line in a log."""

import sys
from typing import Any, TextIO

from tqdm import tqdm


def progress(iterable: Any = None, *, description: str, **options: Any) -> tqdm:
    interval = 0.2 if sys.stderr.isatty() else 15
    return tqdm(iterable, desc=description, mininterval=interval, maxinterval=interval, delay=2, **options)


def clear_line(stream: TextIO) -> None:
    """Make room where a study's progress bar may stand."""
    if stream.isatty():
        print("\r\x1b[K", end="", file=stream, flush=True)


def duration(seconds: float) -> str:
    for name, length in (("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.1f} {name}"
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds:.2g} s"
