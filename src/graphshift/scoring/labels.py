"""Labels, [graphs] or [graphs, end points]. A gap is -1 among classes and NaN among numbers."""

from collections.abc import Iterator

import numpy as np

GAP = -1


def is_known(y: np.ndarray) -> np.ndarray:
    return ~np.isnan(y) if y.dtype.kind == "f" else y != GAP


def one_label(y: np.ndarray) -> np.ndarray:
    """[graphs], to balance or stratify by: whether any end point is positive, or the mean of the known ones."""
    if y.ndim == 1:
        return y
    if y.dtype.kind == "f":
        return np.nansum(y, axis=1) / is_known(y).sum(1).clip(1)
    return y.max(1).clip(0)


def known_rows(y: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Each end point's number, and the graphs that have a value for it."""
    return enumerate(map(np.flatnonzero, is_known(y).T))
