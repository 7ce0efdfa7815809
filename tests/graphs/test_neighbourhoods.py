from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from graphshift.datasets.building.rooted import (
    LINK_CLASSES,
    RootedSettings,
    absent_links,
    edge_graphs,
    link_graphs,
    node_graphs,
)
from graphshift.errors import UserError
from graphshift.graphs.batch import Edges
from graphshift.graphs.neighbourhoods import Neighbourhoods, Network
from graphshift.graphs.schema import Schema
from graphshift.registry import METHODS
from tests.toys import NETWORKS, gradient, graph_set, model_for, store_of, whole

seeds = st.integers(0, 999)


def random_network(seed, directed=False, nodes=24, edges=40):
    """With self-loops. Each edge's feature is its own number."""
    rng = np.random.default_rng(seed)
    ends = rng.integers(nodes, size=(edges, 2))
    ends = rng.permutation(np.unique(ends if directed else np.sort(ends), axis=0))
    table = rng.normal(size=(nodes, 4)).astype(np.float32)
    return Network(table, ends, np.arange(len(ends), dtype=np.float32)[:, None], directed)


def edges_of(graph):
    """In the network's numbers."""
    return sorted(map(tuple, graph.table_rows[graph.edge_index].T.tolist()))


def both_ways(ends, directed):
    pairs = set(map(tuple, np.reshape(ends, (-1, 2)).tolist()))
    return pairs if directed else pairs | {(v, u) for u, v in pairs}


@given(seeds, st.booleans(), st.integers(0, 3), st.sampled_from([[3], [7, 2]]))
def test_without_hubs_a_subgraph_is_networkxs_ego_graph(seed, directed, hops, roots):
    network = random_network(seed, directed)
    reference = nx.DiGraph(both_ways(network.edges, directed))
    reference.add_nodes_from(roots)
    nodes = {node for root in roots for node in nx.ego_graph(reference.reverse(), root, hops)}
    graph = Neighbourhoods(network, hops, 99, seed).around(np.array(roots), 0, "train")
    assert graph.table_rows[: len(roots)].tolist() == roots
    assert sorted(graph.table_rows) == sorted(nodes)
    assert edges_of(graph) == sorted(reference.subgraph(nodes).edges)
    assert graph.x.any(axis=1).tolist() == [True] * len(roots) + [False] * (len(nodes) - len(roots))
    for ends, number in zip(graph.table_rows[graph.edge_index].T, graph.edge_attr[:, 0].astype(int), strict=True):
        assert tuple(ends) in both_ways(network.edges[number], directed)


def test_a_hub_is_capped_by_a_seeded_draw_and_keeps_the_edge_that_is_asked_about():
    spokes = [(hub, leaf) for hub in (0, 1) for leaf in range(2 + hub, 20_000, 2)]
    network = Network(np.zeros((20_000, 1), np.float32), np.array([(0, 1), *spokes]))

    def around_the_hubs(seed):
        return next(edge_graphs(network, [(0, 1, "train")], RootedSettings(max_neighbours=5, seed=seed)))

    graph = around_the_hubs(0)
    assert len(graph.x) == 2 + 2 * 5
    assert {(0, 1), (1, 0)} < set(edges_of(graph))
    assert edges_of(graph) == edges_of(around_the_hubs(0)) != edges_of(around_the_hubs(1))


@given(seeds, st.booleans(), st.sampled_from([2, 99]))
def test_no_subgraph_shows_a_held_out_link_or_its_own(seed, directed, cap):
    network, settings = random_network(seed, directed), RootedSettings(max_neighbours=cap, seed=seed)
    graphs = list(link_graphs(network, settings))

    def pairs(y, *parts):
        return both_ways([graph.table_rows[:2] for graph in graphs if graph.y == y and graph.part in parts], directed)

    links = {(u, v) for u, v in both_ways(network.edges, directed) if u != v}
    held_out, absent = pairs(1, "val", "test"), pairs(0, "train", "val", "test")
    assert pairs(1, "val") < held_out
    assert held_out == links - pairs(1, "train")
    assert len(absent) == len(links)  # so no pair was drawn twice
    assert not absent & links

    for graph in graphs:
        hidden = held_out | both_ways(graph.table_rows[:2], directed)
        assert not hidden & set(edges_of(graph))
        # Nor does a trace remain, such as a hub with one neighbour fewer.
        without = Network(network.table, np.array([e for e in network.edges if tuple(e) not in hidden]), None, directed)
        expected = settings.neighbourhoods(without).around(graph.table_rows[:2], 0, "train")
        assert (graph.table_rows.tolist(), edges_of(graph)) == (expected.table_rows.tolist(), edges_of(expected))


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("nodes", [5, 6])
def test_every_absent_link_can_be_drawn_and_no_more(nodes, directed):
    network, rng = random_network(0, directed, nodes, edges=5), np.random.default_rng(0)
    expected = {(u, v) for u in range(nodes) for v in range(nodes) if u != v} - both_ways(network.edges, directed)
    count = len(expected) // (1 if directed else 2)
    assert both_ways(absent_links(network, count, rng), directed) == expected
    with pytest.raises(UserError, match=f"only {count} pairs"):
        absent_links(network, count + 1, rng)
    with pytest.raises(UserError, match="needs 20 links or more"):
        next(link_graphs(network, RootedSettings()))


def test_a_gcn_gives_a_root_the_state_that_it_has_in_the_whole_graph():
    """One more hop than layers, so that the degrees that the GCN divides by are whole too."""
    network = replace(random_network(0, nodes=60, edges=80), edge_attr=None)
    schema = Schema(classes=LINK_CLASSES, metric="accuracy", roots=1)
    subgraphs = list(node_graphs(network, [(node, 0, "train") for node in range(60)], RootedSettings(hops=3)))
    store, graphs = store_of(subgraphs, schema), graph_set(subgraphs, schema)
    assert [name for name, array in store.arrays.items() if array.shape[1:] == (4,)] == ["table"]
    np.testing.assert_array_equal(store["table"], network.table)

    encoder = model_for("erm", graphs, backbone="gcn", readout="root").method.encoder.eval()
    encoder.embed.weight.data[:, 0] = 0  # the root's mark, which the whole graph has no place for
    x = torch.from_numpy(np.column_stack([np.zeros(60, np.float32), network.table]))
    edges = Edges.between(*torch.tensor(sorted(both_ways(network.edges, False))).T, 60)
    assert_close(encoder.pooled(whole(graphs)), encoder(replace(whole(graphs), x=x, edges=edges)))


def pair_graphs(method, directed=False, vocabulary=0):
    """Six links, then one pair of nodes in both orders."""
    network = random_network(0, directed)
    if vocabulary:
        network = replace(network, table=np.random.default_rng(0).integers(vocabulary, size=(24, 3)))
    schema = Schema(classes=LINK_CLASSES, metric="roc_auc", roots=2, directed=directed, vocabulary=vocabulary)
    graphs = list(link_graphs(network, RootedSettings()))[:6]
    swapped = [Neighbourhoods(network, 2, 20, 0).around(np.array(roots), 0, "train") for roots in ([3, 7], [7, 3])]
    return graph_set(graphs + swapped, schema, method)


@pytest.mark.parametrize("name", NETWORKS)
@pytest.mark.parametrize(("directed", "vocabulary"), [(False, 9), (True, 0)])
def test_every_method_reads_a_pair_of_roots_in_order_only_if_directed(name, directed, vocabulary):
    graphs = pair_graphs(name, directed, vocabulary)
    model = model_for(name, graphs, readout="root")
    for parameter in model.method.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    assert gradient(sum(model.method.loss(whole(graphs)).values()), model.method).isfinite().all()
    logits = model.predict(graphs)
    assert np.allclose(logits[-1], logits[-2], atol=1e-6) != directed
    np.testing.assert_allclose(model.predict(graphs.subset(np.array([3])))[0], logits[3], atol=1e-4)


@pytest.mark.parametrize("name", [name for name in NETWORKS if hasattr(METHODS[name], "select")])
def test_a_selected_part_begins_with_the_roots(name):
    graphs = pair_graphs(name)
    method, batch = model_for(name, graphs, {"ratio": 0.1}, readout="root").method.eval(), whole(graphs)
    part = method.select(batch)
    assert len(part.x) < len(batch.x) / 2
    assert (part.nodes.sizes >= 2).all()
    everything = model_for(name, graphs, {"ratio": 1.0}, readout="root").method.eval().select(batch)
    for place in (0, 1):
        assert_close(part.x[part.nodes.starts + place], everything.x[everything.nodes.starts + place])
    assert_close(everything.nodes.sizes, batch.nodes.sizes)
