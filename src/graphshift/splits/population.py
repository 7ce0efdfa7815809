"""The graphs of a store, with what their source knows of them beyond that."""

import hashlib
from collections.abc import Callable
from functools import cached_property

import numpy as np

from graphshift.datasets.base import Source
from graphshift.datasets.building.ledger import Ledger
from graphshift.datasets.building.partitions import codes
from graphshift.datasets.file import File
from graphshift.datasets.network import UserNetwork
from graphshift.graphs.schema import ATTRIBUTES
from graphshift.graphs.store import GraphStore
from graphshift.inputs.base import Structure


class Population:
    def __init__(self, store: GraphStore, source: Source, ledger: Ledger | None = None) -> None:
        self.store, self.source, self._ledger = store, source, ledger

    @property
    def file(self) -> File | UserNetwork:
        assert isinstance(self.source, File | UserNetwork), "planning lets only a file be split by its columns"
        return self.source

    @cached_property
    def lines(self) -> list[int]:
        """Each graph's first."""
        return self.store["graph.line"].tolist()

    @cached_property
    def ledger(self) -> Ledger:
        if isinstance(self.source, File):
            return self._ledger or self.source.ledger(self.store)
        return Ledger(self.lines, list(range(len(self.store))))

    @cached_property
    def structures(self) -> list[Structure]:
        return [self.ledger.structures[line] for line in self.lines]

    @cached_property
    def copies(self) -> np.ndarray:
        """[graphs], equal for one molecule however it is written, or for graphs whose arrays are the same."""
        if self.store.schema.molecules:
            return codes(each.smiles for each in self.structures)
        return codes(map(self._digest, range(len(self.store))))

    @cached_property
    def parents(self) -> np.ndarray:
        """[graphs], equal for copies and for the salts of one molecule. No split that is made here divides these."""
        return codes(each.parent for each in self.structures) if self.store.schema.molecules else self.copies

    @cached_property
    def scaffolds(self) -> np.ndarray:
        return codes(each.scaffold for each in self.structures)

    def column(self, name: str) -> tuple[list[str], Callable[[str], str]]:
        """The cell of each of the ledger's rows, and a function that says where a text first stands."""
        data, lines = self.file.input, self.ledger.lines
        index = data.index(name)
        by_line = {row.line: row.cells[index] for row in data.unparsed_rows(index)}
        cells = [by_line[line] for line in lines]
        return cells, lambda cell: data.place(lines[cells.index(cell)], index)

    def first_of_each(self, by_row: np.ndarray) -> np.ndarray:
        """From the ledger's rows to [graphs]."""
        return by_row[np.unique(self.ledger.graphs, return_index=True)[1]]

    def _digest(self, number: int) -> bytes:
        graph = self.store.graph(number)
        arrays = [graph.x, graph.edge_index, graph.edge_attr, graph.edge_weight, graph.table_rows]
        arrays += [notes.get(ATTRIBUTES) for notes in (graph.node_notes, graph.edge_notes)]
        return b"".join(hashlib.sha256(array.tobytes()).digest()[:12] for array in arrays if array is not None)
