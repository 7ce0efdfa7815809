from collections import Counter
from itertools import pairwise

import networkx as nx
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from graphshift.datasets.spmotif import BIPARTITE_CRANE, CYCLE, FAN_CRANE, HOUSE
from graphshift.features import substructures
from graphshift.features.substructures import Substructures, count_substructures
from tests.toys import plain_graph, store_of


@given(st.integers(0, 1000), st.floats(0.15, 0.7), st.booleans())
def test_counts_equal_networkxs_enumeration(seed, density, both_ways):
    graph = nx.gnp_random_graph(9, density, seed)
    cycles = Counter(
        (frozenset(edge), len(cycle))
        for cycle in nx.chordless_cycles(graph, 6)
        for edge in pairwise([*cycle, cycle[0]])
    )
    edges = list((graph.to_directed() if both_ways else graph).edges)
    expected = [
        [cycles[frozenset((u, v)), length] for length in range(3, 7)] + [len(set(graph[u]) ^ set(graph[v])) - 2]
        for u, v in edges
    ]
    assert count_substructures(np.array(edges, int).reshape(-1, 2), 9, 6, paths=True).tolist() == expected


def test_the_motifs_cycles():
    found = [
        count_substructures(np.array(m), 5, 5, False).sum(0) / [3, 4, 5]
        for m in (CYCLE, HOUSE, BIPARTITE_CRANE, FAN_CRANE)
    ]
    np.testing.assert_array_equal(found, [[0, 0, 1], [1, 1, 0], [0, 3, 0], [3, 0, 0]])


def test_a_store_is_counted_in_pieces_and_large_counts_share_a_slot(monkeypatch):
    monkeypatch.setattr(substructures, "GRAPHS_AT_ONCE", 2)
    triangle, star = plain_graph(3, [(0, 1), (1, 2), (0, 2)]), plain_graph(31, [(0, leaf) for leaf in range(1, 31)])
    store = store_of([plain_graph(1, []), triangle, star, triangle], "weighted")
    computed = Substructures.compute(Substructures.Settings(max_cycle=3, paths=True), store, {})
    assert computed.arrays["values"].tolist() == [[1, 0]] * 6 + [[0, 15]] * 60 + [[1, 0]] * 6
    assert computed.header["categories"] == [16, 16]
