import networkx as nx
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from graphshift.features.node_cycles import cycles_through_nodes
from graphshift.study.records import find_record
from tests.projects import plan_with, run_all


@given(st.integers(1, 9), st.floats(0, 1), st.integers(0, 1000), st.booleans())
def test_the_counts_equal_networkxs_chordless_cycles(nodes, density, seed, both_ways):
    graph, expected = nx.gnp_random_graph(nodes, density, seed), np.zeros((nodes, 4), int)
    for cycle in nx.chordless_cycles(graph, 6):
        expected[cycle, len(cycle) - 3] += 1
    edges = np.array((graph.to_directed() if both_ways else graph).edges, np.int64).reshape(-1, 2)
    np.testing.assert_array_equal(cycles_through_nodes(edges, nodes, 6), expected)


def test_a_network_reads_them_as_further_features(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    variant = {"methods/counting": {"base": "erm", "model": {"node_cycles": 5}}}
    run_all(study := plan_with(variant | {"studies/tiny/methods": ["erm", "counting"]}).study)
    plain, counting = (find_record(run.folder, "train").metrics["parameters"] for run in study.runs)
    assert counting - plain == 3 * 5 * 8  # lengths, categories, width
