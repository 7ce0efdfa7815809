"""Folds for cross-validation, which hold out whole groups as the split itself does."""

import numpy as np

from graphshift.datasets.building.partitions import codes
from graphshift.graphs.store import GraphStore
from graphshift.scoring.labels import known_rows
from graphshift.settings.shared import SplitSettings
from graphshift.splits.population import Population
from graphshift.splits.rules import days_of, groups_of

NEVER = -1  # the fold of a graph that is never held out


def make_folds(graphs: Population, settings: SplitSettings, split: dict[str, np.ndarray]) -> np.ndarray:
    """[graphs]: the fold of each that trains or validates. Test graphs have no part in any."""
    assert settings.folds
    pool, folds = np.concatenate([split["train"], split["val"]]), np.full(len(graphs.store), NEVER, np.int8)
    first_of_parent = np.unique(graphs.parents, return_index=True)[1][graphs.parents]
    groups = np.unique(_groups(graphs, settings)[first_of_parent][pool], return_inverse=True)[1]
    if settings.by in ("date", "size"):  # stretches, since neighbours in time or size are alike
        sizes = np.bincount(groups)
        of_groups = (sizes.cumsum() - sizes / 2) * settings.folds // len(pool)
    else:
        of_groups = _dealt(np.bincount(groups), settings.folds, np.random.default_rng(settings.seed))
    folds[pool] = of_groups[groups]
    return _with_something_to_learn(folds, pool, graphs.store)


def _groups(graphs: Population, settings: SplitSettings) -> np.ndarray:
    if settings.by == "date":
        return days_of(graphs, settings)
    if settings.by == "size":
        return np.diff(graphs.store["node_ptr"])
    if settings.by == "group":
        return groups_of(graphs, str(settings.column))
    is_by_scaffold = graphs.store.schema.molecules and settings.by != "random"
    return graphs.scaffolds if is_by_scaffold else codes(graphs.parents.tolist())


def _dealt(sizes: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """The largest group first, each to the emptiest fold.

    Among many groups, one that is larger than a fold stays in training, as in the split. Or the molecules without a
    ring could be half of all that are held out.
    """
    folds, filled = np.full(len(sizes), NEVER), np.zeros(count, np.int64)
    largest = sizes.sum() / count if len(sizes) > 2 * count else np.inf
    for group in np.lexsort((rng.random(len(sizes)), -sizes)):
        if sizes[group] <= largest:
            folds[group] = filled.argmin()
            filled[folds[group]] += sizes[group]
    return folds


def _with_something_to_learn(folds: np.ndarray, pool: np.ndarray, store: GraphStore) -> np.ndarray:
    """A fold that has all the values of an end point, or all of one of its two classes, is never held out."""
    y = store["y"][pool].reshape(len(pool), -1)
    for at, rows in known_rows(y) if store.schema.endpoints else ():
        for label in (0, 1) if store.schema.classes else (None,):
            homes = np.unique(folds[pool[rows if label is None else rows[y[rows, at] == label]]])
            if len(homes) == 1:
                folds[folds == homes[0]] = NEVER
    return folds
