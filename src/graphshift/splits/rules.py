"""The part that each graph goes to, by each rule that `split.by` can name."""

from collections.abc import Iterable

import numpy as np

from graphshift.datasets.building.partitions import TRAIN, VAL, codes, cut, fill, stratified_order
from graphshift.errors import UserError
from graphshift.graphs.schema import PARTS
from graphshift.graphs.store import GraphStore
from graphshift.inputs.base import listed, option
from graphshift.inputs.cells import clean, is_missing, plain_name
from graphshift.inputs.dates import read_dates
from graphshift.scoring.labels import one_label
from graphshift.settings.shared import SplitSettings
from graphshift.splits.population import Population

DEFAULT_SHARE = 0.1
MOST_LEFT_OUT = 0.01  # of the held-out rows, for the sake of keeping OGB's scaffolds
UNUSED = -1
_PART_NAMES = {
    "train": ("train", "training", "tr", "id train", "iid train"),
    "val": ("val", "valid", "validation", "validate", "dev", "ood val", "ood valid", "val ood"),
    "test": ("test", "testing", "te", "holdout", "hold out", "ood test", "test ood"),
    "id_test": ("id test", "iid test", "test id", "test iid"),
    "id_val": ("id val", "iid val", "val id", "val iid", "id valid", "iid valid"),
}
_PART_CODES = {name: PARTS.index(part) for part, names in _PART_NAMES.items() for name in names}


def assign_parts(graphs: Population, settings: SplitSettings) -> np.ndarray:
    """[graphs]: a position in `PARTS`, or `UNUSED`. `settings` are as `resolve_split` leaves them."""
    assert settings.by is not None
    rules = {"scaffold": _scaffold, "size": _size, "date": _date, "group": _group, "column": _given, "random": _random}
    return rules[settings.by](graphs, settings)


def _scaffold(graphs: Population, settings: SplitSettings) -> np.ndarray:
    from graphshift.inputs.structures import parent_scaffold

    ledger, has_stereo = graphs.ledger, graphs.store.schema.standardise == "none"
    merged = set(ledger.lines) - set(graphs.lines)
    structures = {line: each for line, each in ledger.structures.items() if line not in merged}

    def by(scaffolds: Iterable[str]) -> np.ndarray:
        rng = np.random.default_rng(settings.seed) if settings.seed else None
        # Refused rows hold their places, so a stricter RDKit moves no other row.
        parts = fill(codes(scaffolds), *_shares(settings), rng)[np.searchsorted(list(structures), graphs.lines)]
        return _without_leaks(parts, graphs.parents)

    # In OGB's scaffolds a counter-ion's ring counts, which can part a salt from its parent.
    parts = by(each.scaffold for each in structures.values())
    if np.count_nonzero(parts == UNUSED) > MOST_LEFT_OUT * np.count_nonzero(parts != TRAIN):
        parts = by(parent_scaffold(each, has_stereo) for each in structures.values())
    return parts


def _size(graphs: Population, settings: SplitSettings) -> np.ndarray:
    return cut(np.diff(graphs.store["node_ptr"]), graphs.parents, _shares(settings))


def days_of(graphs: Population, settings: SplitSettings) -> np.ndarray:
    """[graphs]: the earliest of each one's rows, or infinity if none has a date."""
    cells, place = graphs.column(str(settings.column))
    days = read_dates([cell for cell in dict.fromkeys(cells) if not is_missing(cell)], place, settings.date_order)
    earliest = np.full(len(graphs.store), np.inf)
    np.minimum.at(earliest, graphs.ledger.graphs, [days.get(cell, np.inf) for cell in cells])
    return earliest


def _date(graphs: Population, settings: SplitSettings) -> np.ndarray:
    days = days_of(graphs, settings)
    parts, dated = np.full(len(days), UNUSED, np.int8), days < np.inf
    if dated.any():
        parts[dated] = cut(days[dated], graphs.parents[dated], _shares(settings))
    return parts


def groups_of(graphs: Population, column: str) -> np.ndarray:
    """[graphs]. Rows that were merged are in the group of the first."""
    return codes(graphs.first_of_each(codes(map(plain_name, graphs.column(column)[0]))).tolist())


def _group(graphs: Population, settings: SplitSettings) -> np.ndarray:
    groups = groups_of(graphs, str(settings.column))
    return _without_leaks(fill(groups, *_shares(settings), np.random.default_rng(settings.seed)), graphs.parents)


def _without_leaks(parts: np.ndarray, parents: np.ndarray) -> np.ndarray:
    """Leave out each row whose parent is in an earlier part too.

    Merging their groups instead would move rows from OGB's split, and one reference compound can link every assay.
    """
    earliest = np.full(parents.max() + 1, len(PARTS), np.int8)
    np.minimum.at(earliest, parents, parts)
    return np.where(parts == earliest[parents], parts, UNUSED)


def _given(graphs: Population, settings: SplitSettings) -> np.ndarray:
    cells, place = graphs.column(str(settings.column))
    meanings = {}
    for cell in dict.fromkeys(cells):
        name = plain_name(clean(cell).replace("-", " ")).rstrip(".").removesuffix(" set")
        if name not in _PART_CODES and not is_missing(cell):
            raise UserError(
                f"{place(cell)}: {cell!r} names no part. Write one of {listed(PARTS)}, or leave the cell empty. "
                f"To keep equal values together, use `--split group:{settings.column}` (in params.yaml, `by: group`)."
            )
        meanings[cell] = _PART_CODES.get(name, UNUSED)
    parts = graphs.first_of_each(marked := np.array([meanings[cell] for cell in cells], np.int8))
    if (differs := marked != parts[graphs.ledger.graphs]).any():
        line, first = graphs.ledger.lines[at := int(differs.argmax())], graphs.lines[graphs.ledger.graphs[at]]
        raise UserError(
            f"{graphs.file.input.path}: {graphs.file.input.unit}s {first} and {line} are one molecule in two parts, so "
            f"they cannot be merged. Mark them alike, or add {option('repeats', 'keep')}."
        )
    if VAL not in parts or not settings.keep_id_val:  # they validate where nothing else does
        parts[parts == PARTS.index("id_val")] = UNUSED if VAL in parts else VAL
    if VAL not in parts and (pool := parts == TRAIN).any():
        groups = codes(graphs.parents[pool].tolist())
        order = stratified_order(_strata(graphs.store)[pool], groups, np.random.default_rng(settings.seed))
        parts[pool] = cut(order, groups, _shares(settings)[:1])
    return parts


def _random(graphs: Population, settings: SplitSettings) -> np.ndarray:
    order = stratified_order(_strata(graphs.store), graphs.parents, np.random.default_rng(settings.seed))
    return cut(order, graphs.parents, _shares(settings))


def _strata(store: GraphStore) -> np.ndarray:
    return one_label(store["y"]) if store.schema.classes else np.zeros(len(store), np.int64)


def _shares(settings: SplitSettings) -> tuple[float, float]:
    return settings.val_share or DEFAULT_SHARE, settings.test_share or DEFAULT_SHARE
