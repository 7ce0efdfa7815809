from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.func import functional_call
from torch.testing import assert_close

from graphshift.errors import UserError
from graphshift.graphs.subgraphs import edge_subgraph, node_subgraph
from graphshift.nn.optimisers import Adam
from graphshift.registry import BACKBONES, METHODS
from graphshift.settings.shared import ModelSettings
from graphshift.training.steps import train_step
from tests.nn.recursive_lstms import REFERENCES
from tests.toys import (
    NETWORKS,
    PARSES,
    RECURRENT,
    gradient,
    graph_set,
    loss_of_every_stage,
    model_for,
    parse,
    random_parse,
    store_of,
    whole,
)
from tests.training.test_devices import META, OneDevice

WIDTH = 5
every_backbone = pytest.mark.parametrize("name", RECURRENT)


def layer_named(name, edge_width=0, width=WIDTH, children=3):
    torch.manual_seed(0)
    return BACKBONES[name].build(ModelSettings(width=width, children=children), edge_width)


def parses(count, method="erm", **options):
    rng = np.random.default_rng(0)
    graphs = [random_parse(rng, 1 + number % 7, most_children=2, y=number % 3) for number in range(count)]
    return graph_set(graphs, PARSES, method, **options)


def chain(nodes):
    """Each word is the child of the next."""
    return parse(nodes, np.column_stack([np.arange(1, nodes), np.arange(nodes - 1)]))


@every_backbone
@settings(max_examples=12)
@given(st.lists(st.integers(1, 12), min_size=1, max_size=4), st.booleans(), st.booleans(), st.integers(0, 999))
def test_outputs_and_gradients_equal_those_of_the_recursion(name, sizes, has_weights, has_features, seed):
    rng = np.random.default_rng(seed)
    graphs = [random_parse(rng, size, extra_arcs=size // 2 * (name == "graph-lstm")) for size in sizes]
    store, batch, layer = (
        store_of(graphs, PARSES),
        whole(graph_set(graphs, PARSES)),
        layer_named(name, 2 * has_features),
    )
    x = torch.randn(len(batch.x), WIDTH, requires_grad=True)
    weight = torch.rand(len(batch.edges), requires_grad=True) if has_weights else None
    attr = torch.randn(len(batch.edges), 2, requires_grad=True) if has_features else None

    ours, pieces = layer(x, replace(batch.edges, weight=weight, attr=attr)), []
    for number, (nodes, edges) in enumerate(zip(pairwise(store["node_ptr"]), pairwise(store["edge_ptr"]), strict=True)):
        on_edges = (None if values is None else values[slice(*edges)] for values in (weight, attr))
        pieces.append(REFERENCES[name](layer, store.graph(number), x[slice(*nodes)], *on_edges))
    theirs, probe = torch.cat(pieces), torch.randn_like(ours)
    assert_close(ours, theirs)
    for source in (each for each in (layer, x, weight, attr) if each is not None):
        assert_close(gradient((ours * probe).sum(), source), gradient((theirs * probe).sum(), source))


def as_torch_lstm(lstm, edge_type, suffix=""):
    """Our weights for one type of edge, in torch's order of gates: input, forget, update, output."""
    own = slice(edge_type * lstm.width, (edge_type + 1) * lstm.width)
    forget = lstm.to_forget.weight[own, own if lstm.sees_siblings else slice(None)]
    weights = {
        "weight_ih": lstm.from_input.weight,
        "bias_ih": lstm.from_input.bias,
        "weight_hh": torch.cat([lstm.to_gates.weight[:, own], forget]),
        "bias_hh": torch.zeros(4 * lstm.width),
    }
    return {f"{key}_l0{suffix}": torch.cat([v.chunk(4)[gate] for gate in (0, 3, 2, 1)]) for key, v in weights.items()}


def on_a_chain(name, nodes):
    """Our states, those of torch's LSTM with the same weights, the layer and the inputs."""
    layer, x = layer_named(name, width=4), torch.randn(nodes, 4, requires_grad=True)
    if name == "graph-lstm":
        twin = torch.nn.LSTM(4, 2, bidirectional=True)
        weights = as_torch_lstm(layer.rightward, 0) | as_torch_lstm(layer.leftward, 1, "_reverse")
    else:
        twin, weights = torch.nn.LSTM(4, 4), as_torch_lstm(layer.lstm, 0)
    graphs = graph_set([chain(nodes)], PARSES)
    graphs.require_trees(1)
    return layer(x, whole(graphs).edges), functional_call(twin, weights, x)[0], layer, x


@pytest.mark.parametrize(
    ("name", "nodes"),
    [
        *((name, 30) for name in RECURRENT),
        *(pytest.param(name, 10_000, marks=pytest.mark.slow) for name in RECURRENT),
    ],
)
def test_on_a_chain_it_is_torchs_lstm(name, nodes):
    ours, theirs, layer, x = on_a_chain(name, nodes)
    assert_close(ours, theirs)
    probe, sources = torch.randn_like(ours), [x, *layer.parameters()]
    found, expected = (torch.autograd.grad((out * probe).sum(), sources) for out in (ours, theirs))
    for one, other in zip(found, expected, strict=True):
        assert (one - other).norm() <= 1e-4 * other.norm()


@torch.no_grad()
def test_a_chain_of_ten_thousand_nodes_needs_no_recursion():
    assert_close(*on_a_chain("child-sum-lstm", 10_000)[:2])


@every_backbone
def test_an_edge_of_weight_zero_is_an_edge_cut_out(name):
    batch, layer = whole(parses(14)), layer_named(name)
    batch = replace(batch, x=torch.randn(len(batch.x), WIDTH))
    keep = torch.rand(len(batch.x)) < 0.7
    kept_edges = batch.edges.senders.spread(keep) & batch.edges.receivers.spread(keep)
    weighted, part = layer(batch.x, batch.edges.scaled(kept_edges.float())), node_subgraph(batch, keep)
    assert_close(layer(part.x, part.edges), weighted[keep])
    assert not torch.allclose(weighted, layer(batch.x, batch.edges), atol=1e-3)


@pytest.mark.parametrize(
    ("name", "sees_order"), [("child-sum-lstm", False), ("n-ary-lstm", True), ("graph-lstm", True)]
)
def test_the_order_of_children_counts_unless_they_are_summed(name, sees_order):
    edges, layer, x = whole(graph_set([parse(3, [(1, 0), (1, 2)])], PARSES)).edges, layer_named(name), torch.randn(3, 5)
    assert torch.allclose(layer(x, edges)[1], layer(x.flip(0), edges)[1], atol=1e-6) != sees_order


def test_the_root_readout_of_a_parse_is_its_node_without_a_head():
    graphs = graph_set([parse(3, [(1, 0), (1, 2)]), parse(1, []), parse(3, [(2, 1), (1, 0)])], PARSES)
    readout, batch, h = (
        model_for("erm", graphs, readout="root").method.encoder.root_readout,
        whole(graphs),
        torch.eye(7),
    )
    assert_close(readout(h, batch), h[[1, 3, 6]])
    cut = edge_subgraph(batch, batch.edges.senders.index != 5)  # which leaves node 5 without its head
    assert_close(readout(h, cut)[2], (h[5] + h[6]) / 2)


@pytest.mark.parametrize(
    ("name", "nodes", "arcs", "message"),
    [
        ("child-sum-lstm", 3, [(0, 1), (1, 2), (2, 0)], r"graph 1 .* node \d lies on a cycle"),
        ("child-sum-lstm", 5, [(0, 1), (2, 3), (3, 2), (3, 4)], "graph 1 .* node [23] lies on a cycle"),
        ("n-ary-lstm", 2, [(0, 1), (0, 0)], "graph 1 .* node 0 lies on a cycle"),
        ("child-sum-lstm", 3, [(0, 1), (0, 2), (1, 2)], "graph 1 .* node 2 has 2 heads"),
        ("child-sum-lstm", 4, [(0, 1), (2, 3)], "graph 1 .* node 2 is a second root, so the graph is a forest"),
        ("n-ary-lstm", 4, [(3, 0), (3, 1), (3, 2)], "graph 1 .* node 3 has 3 children.* Raise that to 3"),
    ],
)
def test_what_is_not_a_fitting_tree_is_refused_by_number(name, nodes, arcs, message):
    graphs = graph_set([chain(4), parse(nodes, arcs), chain(2)], PARSES)
    with pytest.raises(UserError, match=message):
        model_for("erm", graphs.subset(np.array([0])), backbone=name)
    assert np.isfinite(model_for("erm", graphs, backbone="graph-lstm").predict(graphs)).all()


@every_backbone
@pytest.mark.parametrize("method", [name for name in NETWORKS if METHODS[name].keeps_edges])
def test_a_method_trains_every_layer_and_scores_each_parse_alone(name, method):
    graphs = parses(7, method)
    model = model_for(method, graphs, backbone=name, layers=1, readout="root")
    loss = loss_of_every_stage(model.method, whole(graphs))
    assert gradient(loss, model.method).isfinite().all()
    layers = [module for module in model.method.modules() if getattr(module, "reads_arcs", False)]
    assert all(gradient(loss, layer).abs().max() > 0 for layer in layers)
    np.testing.assert_allclose(model.predict(graphs.subset(np.array([5])))[0], model.predict(graphs)[5], atol=1e-5)


@every_backbone
def test_a_step_stays_on_the_device_and_never_reads_from_it(name):
    graphs = parses(4, device=META)
    method = model_for("erm", graphs, backbone=name, layers=1, readout="root").method
    with OneDevice():
        assert train_step(method, Adam(method.trained_parameters, 1e-3), whole(graphs))[1].device == META
