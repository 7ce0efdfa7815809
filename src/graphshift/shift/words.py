"""A graph as a document: each node is a word that names its surroundings, such as "N, degree 3, 5-ring"."""

import numpy as np

from graphshift.compiling import compiled
from graphshift.graphs.store import GraphStore
from graphshift.shift.skeletons import rows_of, skeletons

LARGEST_RING = 6
DEGREE_STEPS = np.array([0, 1, 2, 3, 4, 5, 9, 17, 33])
DEGREE_NAMES = ("0", "1", "2", "3", "4", "5-8", "9-16", "17-32", "33+")
OGB_ELEMENTS = 119  # the size of the first of OGB's atom features: hydrogen to oganesson, and "other"


def documents(store: GraphStore, ids: np.ndarray) -> list[list[str]]:
    """For each node: its first categorical feature if it has one, its degree, and the smallest ring through it."""
    kind_names = _kind_names(store.schema.node_categories)
    rows = rows_of(store["node_ptr"], ids)
    kinds = store["x"][rows, 0] if store.schema.node_categories else np.zeros(len(rows), np.int64)
    degrees, rings, sizes = [], [], []
    for block in skeletons(store, ids):
        degrees.append(np.searchsorted(DEGREE_STEPS, block.degrees, side="right") - 1)
        rings.append(smallest_rings(block.adjacency.indptr.astype(np.int64), block.adjacency.indices.astype(np.int64)))
        sizes.append(block.sizes)
    nodes = np.column_stack([kinds, np.concatenate(degrees), np.concatenate(rings)])
    distinct, numbers = np.unique(nodes, axis=0, return_inverse=True)
    names = [
        f"{kind_names[kind]}degree {DEGREE_NAMES[degree]}{f', {ring}-ring' if ring else ''}"
        for kind, degree, ring in distinct
    ]
    words = np.array(names, object)[numbers.ravel()]
    return [each.tolist() for each in np.split(words, np.concatenate(sizes).cumsum()[:-1])]


def _kind_names(categories: tuple[int, ...]) -> list[str]:
    if not categories:
        return [""]
    if categories[0] != OGB_ELEMENTS:
        return [f"type {kind}, " for kind in range(categories[0])]
    from rdkit.Chem import GetPeriodicTable

    return [*(f"{GetPeriodicTable().GetElementSymbol(number)}, " for number in range(1, OGB_ELEMENTS)), "other, "]


@compiled
def smallest_rings(starts: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """The length of the shortest cycle through each node, or 0 if that is above LARGEST_RING: [nodes].

    In a breadth-first search from the node, a cycle through it is an edge between the branches of two neighbours.
    """
    nodes = len(starts) - 1
    rings, depth = np.zeros(nodes, np.int64), np.zeros(nodes, np.int64)
    branch, queue = np.zeros(nodes, np.int64), np.zeros(nodes, np.int64)
    for root in range(nodes):
        shortest, head, tail = LARGEST_RING + 1, 0, 0
        for node in neighbours[starts[root] : starts[root + 1]]:
            depth[node], branch[node], queue[tail] = 1, node, node
            tail += 1
        while head < tail and 2 * depth[queue[head]] + 1 < shortest:
            node = queue[head]
            head += 1
            for other in neighbours[starts[node] : starts[node + 1]]:
                if depth[other] > 0:
                    if branch[other] != branch[node]:
                        shortest = min(shortest, int(depth[node] + depth[other]) + 1)
                elif other != root:
                    depth[other], branch[other], queue[tail] = depth[node] + 1, branch[node], other
                    tail += 1
        for place in range(tail):
            depth[queue[place]] = 0
        rings[root] = shortest if shortest <= LARGEST_RING else 0
    return rings
