"""The part that each graph goes to, by each rule that `split.by` can name."""

import hashlib
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from graphshift.datasets.base import Source
from graphshift.datasets.building.partitions import TRAIN, VAL, codes, cut, fill, stratified_order
from graphshift.datasets.file import File
from graphshift.datasets.network import UserNetwork
from graphshift.errors import UserError
from graphshift.graphs.schema import PARTS
from graphshift.graphs.store import GraphStore
from graphshift.inputs.base import listed
from graphshift.inputs.cells import clean, is_missing, plain_name
from graphshift.inputs.dates import read_dates
from graphshift.inputs.table import MoleculeInput
from graphshift.scoring.labels import one_label
from graphshift.settings.shared import SplitSettings

if TYPE_CHECKING:
    from graphshift.inputs.structures import Structure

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


class Population:
    """The graphs of a store, with what their source knows of them beyond that."""

    def __init__(self, store: GraphStore, source: Source) -> None:
        self.store, self.source = store, source

    @property
    def file(self) -> File | UserNetwork:
        assert isinstance(self.source, File | UserNetwork), "planning lets only a file be split by its columns"
        return self.source

    @cached_property
    def lines(self) -> list[int]:
        return self.store["graph.line"].tolist()

    @cached_property
    def structures(self) -> dict[int, "Structure"]:
        """By line, in order. Labelled rows that RDKit refuses only for a valence are here too, though in no store."""
        from graphshift.inputs.structures import structure_of

        data = self.file.input
        assert isinstance(data, MoleculeInput)
        labelled = (row for row in data.rows() if row.cells[self.file.target.column] in self.file.target.values)
        found = ((row.line, structure_of(row.cells[data.smiles_column])) for row in labelled if not row.problem)
        return {line: structure for line, structure in found if structure}

    @cached_property
    def copies(self) -> np.ndarray:
        """[graphs], equal for one molecule however it is written, or for graphs whose arrays are the same."""
        if self.store.schema.molecules:
            return codes(self.structures[line].smiles for line in self.lines)
        return codes(map(self._digest, range(len(self.store))))

    @cached_property
    def parents(self) -> np.ndarray:
        """[graphs], equal for copies and for the salts of one molecule. No split that is made here divides these."""
        if self.store.schema.molecules:
            return codes(self.structures[line].parent for line in self.lines)
        return self.copies

    @cached_property
    def scaffolds(self) -> np.ndarray:
        return codes(self.structures[line].scaffold for line in self.lines)

    def column(self, name: str) -> tuple[list[str], Callable[[str], str]]:
        """Each graph's cell, and a function that says where a text first stands."""
        data = self.file.input
        index = data.index(name)
        by_line = {row.line: row.cells[index] for row in data.rows()}
        cells = [by_line[line] for line in self.lines]
        return cells, lambda cell: data.place(self.lines[cells.index(cell)], index)

    def _digest(self, number: int) -> bytes:
        graph = self.store.graph(number)
        arrays = (graph.x, graph.edge_index, graph.edge_attr, graph.edge_weight, graph.table_rows)
        return b"".join(hashlib.sha256(array.tobytes()).digest()[:12] for array in arrays if array is not None)


def assign_parts(graphs: Population, settings: SplitSettings) -> np.ndarray:
    """[graphs]: a position in `PARTS`, or `UNUSED`. `settings` are as `resolve_split` leaves them."""
    assert settings.by is not None
    rules = {"scaffold": _scaffold, "size": _size, "date": _date, "group": _group, "column": _given, "random": _random}
    return rules[settings.by](graphs, settings)


def _scaffold(graphs: Population, settings: SplitSettings) -> np.ndarray:
    from graphshift.inputs.structures import parent_scaffold

    def by(scaffolds: Iterable[str]) -> np.ndarray:
        rng = np.random.default_rng(settings.seed) if settings.seed else None
        # Refused rows hold their places, so a stricter RDKit moves no other row.
        parts = fill(codes(scaffolds), *_shares(settings), rng)[np.searchsorted(list(graphs.structures), graphs.lines)]
        return _without_leaks(parts, graphs.parents)

    # In OGB's scaffolds a counter-ion's ring counts, which can part a salt from its parent.
    parts = by(each.scaffold for each in graphs.structures.values())
    if np.count_nonzero(parts == UNUSED) > MOST_LEFT_OUT * np.count_nonzero(parts != TRAIN):
        parts = by(map(parent_scaffold, graphs.structures.values()))
    return parts


def _size(graphs: Population, settings: SplitSettings) -> np.ndarray:
    return cut(np.diff(graphs.store["node_ptr"]), graphs.parents, _shares(settings))


def _date(graphs: Population, settings: SplitSettings) -> np.ndarray:
    cells, place = graphs.column(str(settings.column))
    days = read_dates([cell for cell in dict.fromkeys(cells) if not is_missing(cell)], place)
    dated = np.array([cell in days for cell in cells])
    parts = np.full(len(cells), UNUSED, np.int8)
    if days:
        values = np.array([days[cell] for cell in cells if cell in days])
        parts[dated] = cut(values, graphs.parents[dated], _shares(settings))
    return parts


def _group(graphs: Population, settings: SplitSettings) -> np.ndarray:
    groups = codes(map(plain_name, graphs.column(str(settings.column))[0]))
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
    parts = np.array([meanings[cell] for cell in cells], np.int8)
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
