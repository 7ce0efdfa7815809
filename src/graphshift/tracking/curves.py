"""The epochs of a training that MLflow gets. A point costs it about 250 bytes, so long curves are thinned."""

from collections.abc import Collection, Iterator
from itertools import accumulate
from typing import Any, NamedTuple

WHOLE_EPOCHS = 20


class Point(NamedTuple):
    name: str
    value: float
    time: float
    epoch: int


def is_sampled(epoch: int) -> bool:
    """Each of the first 20 epochs, every second up to 40, every fourth up to 80, and so on.

    It does not depend on the length of the run, so a curve can grow while the run trains.
    """
    return epoch % 2 ** ((epoch - 1) // WHOLE_EPOCHS).bit_length() == 0


def points_of(history: list[dict[str, Any]], started: float, after: int, also: Collection[float]) -> Iterator[Point]:
    """Of the sampled epochs later than `after`, and of the epochs `also`."""
    # The first release wrote no times, so there the seconds of training are added up.
    for line, seconds in zip(history, accumulate(line["train_seconds"] for line in history), strict=True):
        if (epoch := line["epoch"]) in also or (epoch > after and is_sampled(epoch)):
            time = line.get("ended_at", started + seconds)
            yield from (Point(name, line[name], time, epoch) for name in line if name not in ("epoch", "ended_at"))
