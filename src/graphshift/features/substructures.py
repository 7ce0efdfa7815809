"""How many induced cycles, and induced paths, run through each edge. Directions are ignored."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from graphshift.compiling import compiled
from graphshift.features.base import Computed, Derivation, Split
from graphshift.graphs.store import GraphStore
from graphshift.progress import progress

CATEGORIES = 16  # a fixed vocabulary, so that test graphs shape nothing; counts of 15 and more share the last slot
GRAPHS_AT_ONCE = 1000


class Substructures(Derivation):
    name = "substructures"

    class Settings(Derivation.Settings):
        max_cycle: int
        paths: bool

    @staticmethod
    def compute(settings: Settings, store: GraphStore, split: Split) -> Computed:
        """The capped counts, [edges, kinds]."""
        pieces = []
        for edges, nodes in edge_blocks(store):
            counts = count_substructures(edges, nodes, settings.max_cycle, settings.paths)
            pieces.append(counts.clip(max=CATEGORIES - 1).astype(np.uint8))
        return Computed.features("edge", np.concatenate(pieces), [CATEGORIES] * pieces[0].shape[1])


def edge_blocks(store: GraphStore) -> Iterator[tuple[np.ndarray, int]]:
    """Many graphs at a time, as one: its edges, [edges, 2], and its number of nodes."""
    node_ptr, edge_ptr = store["node_ptr"], store["edge_ptr"]
    for first in progress(range(0, len(store), GRAPHS_AT_ONCE), description="Counting substructures"):
        last = min(first + GRAPHS_AT_ONCE, len(store))
        offsets = np.repeat(node_ptr[first:last] - node_ptr[first], np.diff(edge_ptr[first : last + 1]))
        yield store["edges"][edge_ptr[first] : edge_ptr[last]] + offsets[:, None], node_ptr[last] - node_ptr[first]


def count_substructures(edges: np.ndarray, nodes: int, max_cycle: int, paths: bool) -> np.ndarray:
    """For each of [edges, 2]: its induced cycles of length 3 to `max_cycle`, then its induced three-node paths."""
    is_loop = edges[:, 0] == edges[:, 1]
    one_way = sparse.csr_array((np.ones(len(edges))[~is_loop], tuple(edges[~is_loop].T)), shape=(nodes, nodes))
    adjacency = one_way + one_way.T
    counts = _count_cycles(edges, adjacency.indptr.astype(np.int64), adjacency.indices.astype(np.int64), max_cycle)
    if paths:  # each further neighbour of either end makes a path, unless it closes a triangle
        further = np.diff(adjacency.indptr)[edges].sum(axis=1) - 2
        counts = np.column_stack([counts, further - 2 * counts[:, 0]])
    return counts * ~is_loop[:, None]


@compiled
def _count_cycles(edges: np.ndarray, starts: np.ndarray, neighbours: np.ndarray, max_cycle: int) -> np.ndarray:
    """An induced cycle through the edge (u, v) is a chordless path from v that ends at the first neighbour of u."""
    counts = np.zeros((len(edges), max_cycle - 2), np.int64)
    closes = np.zeros(len(starts), np.bool_)
    contacts = np.zeros(len(starts), np.int64)
    for edge in range(len(edges)):
        u, v = edges[edge]
        closes[neighbours[starts[u] : starts[u + 1]]] = True
        contacts[u] = contacts[v] = 1
        _extend(v, counts[edge], starts, neighbours, closes, contacts)
        contacts[u] = contacts[v] = 0
        closes[neighbours[starts[u] : starts[u + 1]]] = False
    return counts


@compiled
def _extend(
    first: int, counts: np.ndarray, starts: np.ndarray, neighbours: np.ndarray, closes: np.ndarray, contacts: np.ndarray
) -> None:
    """Grow each path from `first`. `contacts` counts a node's neighbours on the path; more than one makes a chord.

    It keeps a stack of its own, because numba cannot cache a function that calls itself.
    """
    path, tried = np.full(len(counts), first), np.full(len(counts), starts[first])
    depth = 0
    _touch(first, 1, starts, neighbours, contacts)
    while depth >= 0:
        if tried[depth] == starts[path[depth] + 1]:
            _touch(path[depth], -1, starts, neighbours, contacts)
            depth -= 1
            continue
        node = neighbours[tried[depth]]
        tried[depth] += 1
        if contacts[node] == 1 and closes[node]:
            counts[depth] += 1
        elif contacts[node] == 1 and depth + 1 < len(counts):
            depth += 1
            path[depth], tried[depth] = node, starts[node]
            _touch(node, 1, starts, neighbours, contacts)


@compiled
def _touch(node: int, change: int, starts: np.ndarray, neighbours: np.ndarray, contacts: np.ndarray) -> None:
    for neighbour in neighbours[starts[node] : starts[node + 1]]:
        contacts[neighbour] += change
