from dataclasses import replace

import networkx as nx
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from graphshift.datasets.spmotif import HOUSE
from graphshift.graphs.schema import Schema
from graphshift.graphs.store import write_store
from graphshift.inputs.ogb_features import ATOM_CATEGORIES
from graphshift.shift.words import documents, smallest_rings
from tests.toys import plain_graph, store_of


@given(st.integers(0, 1000), st.integers(12, 22))
def test_rings_equal_networkxs_enumeration(seed, edges):
    graph = nx.gnm_random_graph(14, edges, seed)
    cycles = list(nx.simple_cycles(graph, length_bound=6))
    expected = [min((len(cycle) for cycle in cycles if node in cycle), default=0) for node in graph]
    adjacency = nx.to_scipy_sparse_array(graph)
    assert smallest_rings(adjacency.indptr.astype(np.int64), adjacency.indices.astype(np.int64)).tolist() == expected


def test_each_node_is_named_by_its_surroundings():
    star, heptagon = [(0, leaf) for leaf in range(1, 7)], list(nx.cycle_graph(7).edges)
    store = store_of([plain_graph(5, HOUSE), plain_graph(8, star), plain_graph(7, heptagon)], "weighted")
    assert documents(store, np.array([1, 0, 2])) == [
        ["degree 5-8", *["degree 1"] * 6, "degree 0"],
        ["degree 2, 3-ring", "degree 3, 3-ring", "degree 2, 4-ring", "degree 2, 4-ring", "degree 3, 3-ring"],
        ["degree 2"] * 7,
    ]


def test_an_atom_is_named_by_its_element(tmp_path):
    x = np.zeros((3, len(ATOM_CATEGORIES)), np.uint8)
    x[:, 0] = [5, 16, 118]
    schema = Schema(classes=("a", "b"), metric="accuracy", node_categories=ATOM_CATEGORIES)
    store = write_store(tmp_path, schema, [replace(plain_graph(3, [(0, 1)]), x=x, columns={})])
    assert documents(store, np.array([0])) == [["C, degree 1", "Cl, degree 1", "other, degree 0"]]
