"""Which graphs are one graph with its nodes numbered differently."""

import numpy as np

from graphshift.graphs.schema import ATTRIBUTES
from graphshift.graphs.store import Graph, GraphStore

MOST_ROUNDS = 20
LONGEST_WALK, MOST_NODES = 7, 150  # so that the counts are exact as floats


def alike(store: GraphStore) -> np.ndarray:
    """[graphs], equal where the Weisfeiler-Lehman test cannot tell graphs apart, by all features but edge labels.

    Each round gives a node a new colour from its own and its neighbours'. Renumbered copies always end alike; so,
    rarely, do different graphs that are very regular. Labels of edges are left out because one molecule can be drawn
    with its double bonds in different places.
    """
    node_ptr, edge_ptr = store["node_ptr"], store["edge_ptr"]
    senders, receivers = store["edges"].T + np.repeat(node_ptr[:-1], np.diff(edge_ptr))
    colours = _hashed_rows(store, node_ptr[-1], "x", f"node.{ATTRIBUTES}")
    amounts = () if store.schema.edge_categories else ("edge_attr",)
    kinds = _hashed_rows(store, edge_ptr[-1], *amounts, "edge_weight", f"edge.{ATTRIBUTES}")
    for _ in range(MOST_ROUNDS):
        before, refined = len(np.unique(colours)), _mixed(colours)
        np.add.at(refined, receivers, _mixed(colours[senders] + kinds))
        np.add.at(refined, senders, _mixed(colours[receivers] - kinds))
        colours = _mixed(refined)
        if len(np.unique(colours)) == before:
            break
    hashes = np.add.reduceat(colours, node_ptr[:-1])
    _, groups, sizes = np.unique(hashes, return_inverse=True, return_counts=True)
    suspects = np.flatnonzero((sizes[groups] > 1) & (np.diff(node_ptr) <= MOST_NODES))
    hashes[suspects] += np.array([_closed_walks(store.graph(number)) for number in suspects.tolist()], np.uint64)
    return np.unique(hashes, return_inverse=True)[1]


def _closed_walks(graph: Graph) -> np.uint64:
    """A hash of their numbers at each node. Colours alone confuse two rings of five with two fused rings of six."""
    adjacency, hashes = np.zeros((len(graph.x),) * 2), np.zeros(len(graph.x), np.uint64)
    adjacency[*graph.edge_index] = 1
    walks = adjacency
    for _ in range(LONGEST_WALK - 1):
        walks = walks @ adjacency
        hashes = _mixed(hashes + walks.diagonal().astype(np.uint64))
    return hashes.sum()


def _hashed_rows(store: GraphStore, rows: int, *names: str) -> np.ndarray:
    hashes = np.ones(rows, np.uint64)
    for values in (store[name].reshape(rows, -1) for name in names if name in store.arrays and rows):
        for column in values.T:
            hashes = _mixed(hashes + (column.astype(np.float64) + 0.0).view(np.uint64))
    return hashes


def _mixed(values: np.ndarray) -> np.ndarray:
    """SplitMix64's hash (Steele et al., 2014), so that a sum of values stands for their multiset."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        values = (values ^ (values >> np.uint64(shift))) * np.uint64(factor)
    return values ^ (values >> np.uint64(31))
