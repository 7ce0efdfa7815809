"""The `scale` setting of a real data set: build only some of its graphs."""

from collections.abc import Sequence
from typing import TypeVar

Item = TypeVar("Item")


def thin(items: Sequence[Item], fraction: float) -> list[Item]:
    """That share of `items`, but at least one. Evenly spaced, because a file's first rows are seldom typical."""
    count = min(len(items), max(1, round(len(items) * fraction)))
    return [items[step * len(items) // count] for step in range(count)]
