"""Ways to deal whole groups of rows into train (0), val (1) and test (2)."""

from collections.abc import Hashable, Iterable

import numpy as np

TRAIN, VAL, TEST = 0, 1, 2


def codes(keys: Iterable[Hashable]) -> np.ndarray:
    """A number for each key, in order of first appearance."""
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(key, len(seen)) for key in keys], np.int64)


def fill(groups: np.ndarray, val_share: float, test_share: float, rng: np.random.Generator | None) -> np.ndarray:
    """Each group in turn goes to train while that stays within its share, else to val likewise, else to test.

    Without `rng` the order is OGB's: the largest first, and of equal ones the one that starts later. With it, groups
    over half the size of val or test still go first, as in chemprop, and the others are shuffled.
    """
    sizes = np.bincount(groups)
    order = np.lexsort((np.arange(len(sizes)), sizes))[::-1]
    if rng is not None:
        order = rng.permutation(order)
        order = order[np.argsort(sizes[order] <= min(val_share, test_share) * len(groups) / 2, kind="stable")]
    room_in_train, room_with_val = ((1 - held) * len(groups) + 1e-6 for held in (val_share + test_share, test_share))
    parts = np.empty(len(sizes), np.int8)
    filled = [0, 0, 0]
    for group, size in zip(order.tolist(), sizes[order].tolist(), strict=True):
        if filled[TRAIN] + size <= room_in_train or size > room_in_train:  # a giant must not become the test set
            part = TRAIN
        else:
            part = VAL if filled[TRAIN] + filled[VAL] + size <= room_with_val else TEST
        parts[group] = part
        filled[part] += size
    for empty in (part for part in (VAL, TEST) if not filled[part]):  # with few groups, one can be passed over
        donors = [donor for donor in (TEST, VAL, TRAIN) if np.count_nonzero(parts == donor) > 1]
        if donors:
            spare = order[parts[order] == donors[0]]
            parts[spare[sizes[spare].argmin()]] = empty
    return parts[groups]


def cut(values: np.ndarray, groups: np.ndarray, shares: tuple[float, ...]) -> np.ndarray:
    """Rising `values` go to the parts in turn; those after the first get `shares`.

    A group stands at its lowest value. Equal values stay together, so each cut moves to the nearest gap.
    """
    lowest = np.full(groups.max() + 1, np.inf)
    np.minimum.at(lowest, groups, values)
    _, levels, counts = np.unique(lowest[groups], return_inverse=True, return_counts=True)
    below = np.cumsum(counts)  # the rows up to and with each level
    last_levels: list[int] = []
    for number in range(len(shares)):
        nearest = int(np.abs(below - (1 - sum(shares[number:])) * len(values)).argmin())
        leaving_room = len(counts) - 1 - (len(shares) - number)
        last_levels.append(max(min(nearest, leaving_room), last_levels[-1] + 1 if last_levels else 0))
    return np.searchsorted(last_levels, levels).astype(np.int8)


def stratified_order(strata: np.ndarray, groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A random value in (0, 1) for each group, spread evenly within each stratum, so any cut keeps their shares."""
    stratum = strata[np.unique(groups, return_index=True)[1]]
    values = np.empty(len(stratum))
    for each in np.unique(stratum):
        members = np.flatnonzero(stratum == each)
        values[members] = (rng.permutation(len(members)) + rng.uniform(0.4, 0.6)) / len(members)
    return values[groups]
