from functools import cache

import networkx as nx
import numpy as np
import pytest
from scipy.stats import chisquare

from graphshift.registry import SOURCES

SPMotifCor = SOURCES["spmotif-cor"]


@cache
def build(bias, scale=0.1):
    return list(SPMotifCor(SPMotifCor.Settings(bias=bias, scale=scale)).graphs(None, None))


def marked_nodes(graph):
    return np.flatnonzero((graph.x == graph.x[:, :1]).all(axis=1))


def mark(graph):
    return int(graph.x[marked_nodes(graph)[0], 0])


def test_half_of_the_base_carries_one_mark_and_the_rest_is_noise():
    for graph in build(0.9):
        motif = np.unique(graph.edge_index[:, graph.edge_notes["motif"]])
        marked = marked_nodes(graph)
        assert len(marked) == np.ceil((len(graph.x) - len(motif)) / 2)
        assert not set(marked) & set(motif)
        assert set(graph.x[marked].ravel()) in ({0}, {1}, {2})
        noise = np.delete(graph.x, marked, axis=0)
        assert 0 <= noise.min() < noise.max() < 1


def test_marks_fall_anywhere_in_the_base():
    wheels = [graph for graph in build(0.9) if graph.columns["base"] == 2]
    hub_is_marked = [np.bincount(graph.edge_index.ravel()).argmax() in marked_nodes(graph) for graph in wheels]
    assert np.mean(hub_is_marked) == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize("bias", [1 / 3, 0.7])
@pytest.mark.parametrize(("part", "biased"), [("train", True), ("id_test", True), ("val", False), ("test", False)])
def test_mark_and_base_follow_the_label_independently_and_only_in_training(bias, part, biased):
    graphs = [graph for graph in build(bias) if graph.part == part]
    found = np.zeros((3, 3))
    for graph in graphs:
        found[(mark(graph) - graph.y) % 3, (graph.columns["base"] - graph.y) % 3] += 1
    shares = [bias, (1 - bias) / 2, (1 - bias) / 2] if biased else [1 / 3] * 3
    assert chisquare(found.ravel(), len(graphs) * np.outer(shares, shares).ravel()).pvalue > 0.001


def test_the_motif_still_decides_the_label():
    shapes = (nx.cycle_graph(5), nx.house_graph(), nx.complete_bipartite_graph(2, 3))
    for graph in build(0.9)[::20]:
        assert nx.is_isomorphic(nx.Graph(graph.edge_index[:, graph.edge_notes["motif"]].T.tolist()), shapes[graph.y])


def test_all_biases_share_their_validation_and_test_graphs():
    for weak, strong in zip(build(1 / 3), build(0.9), strict=True):
        if weak.part in ("val", "test"):
            assert np.array_equal(weak.x, strong.x)
            assert np.array_equal(weak.edge_index, strong.edge_index)
