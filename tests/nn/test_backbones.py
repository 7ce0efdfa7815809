import copy

import pytest
import torch
from torch.func import functional_call
from torch.testing import assert_close
from torch_geometric.utils import scatter, softmax

from graphshift.graphs.batch import Edges
from graphshift.nn.attended import Attended
from graphshift.nn.backbones.base import Layer
from graphshift.nn.blocks import BatchNorm, Linear
from graphshift.nn.encoder import encoder_for
from graphshift.nn.fused.kernel import without_kernels
from graphshift.registry import BACKBONES
from graphshift.settings.shared import ModelSettings
from tests.nn import pyg_twins
from tests.toys import SPATIAL, gradient, graph_set, random_graphs, reaches, whole

WIDTH = 8
WEIGHTED_IN_PYG = ("gcn", "leconv", "graphconv", "arma", "ogb-gcn")
WITH_FEATURES_IN_PYG = ("gin", "gat", "pna", "ogb-gcn")


def random_inputs(nodes=12, width=WIDTH):
    """A directed graph in no order, whose last node is isolated."""
    torch.manual_seed(0)
    edge_index = (torch.rand(nodes - 1, nodes - 1) < 3 / nodes).fill_diagonal_(False).nonzero()
    edge_index = edge_index[torch.randperm(len(edge_index))].T.contiguous()
    weight = torch.rand(edge_index.shape[1]).add(0.1).requires_grad_()
    return torch.randn(nodes, width, requires_grad=True), edge_index, weight, torch.randn(len(weight), 3)


@pytest.mark.parametrize(("nodes", "width"), [(12, WIDTH), (600, 64)], ids=["small", "large enough for kernels"])
@pytest.mark.parametrize(
    ("name", "extra"),
    [(name, None) for name in SPATIAL]
    + [(name, "weights") for name in WEIGHTED_IN_PYG]
    + [(name, "features") for name in WITH_FEATURES_IN_PYG],
)
def test_outputs_and_gradients_equal_pygs(name, extra, nodes, width):
    h, edge_index, weight, attr = random_inputs(nodes, width)
    weight, attr = weight if extra == "weights" else None, attr if extra == "features" else None
    layer = BACKBONES[name](width, 0 if attr is None else 3, batch_norm=name == "gin")
    for parameter in layer.parameters():  # some start at 0, which would hide a missing term
        parameter.data += 0.05 * torch.randn_like(parameter)
    twin, parameters = getattr(pyg_twins, name.replace("-", "_"))(layer, width, 0 if attr is None else 3)

    ours = layer(h, Edges.between(*edge_index, nodes, weight, attr))
    theirs = functional_call(twin, parameters, (h, edge_index, *(v for v in (weight, attr) if v is not None)))
    # PyG takes a variance as a difference of two means, which loses digits near 0.
    assert_close(ours, theirs, atol=2e-3 if name == "pna" else 1e-4, rtol=1e-4)
    probe = torch.randn_like(ours)
    for source in (layer, h, *[weight] * (weight is not None)):
        found, expected = gradient((ours * probe).sum(), source), gradient((theirs * probe).sum(), source)
        assert (found - expected).norm() <= 1e-3 * expected.norm()


@pytest.mark.parametrize("name", SPATIAL)
@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize("weights", ["none", "fixed", "learnt"])
def test_a_folded_or_fused_block_equals_the_plain_one_to_the_second_derivative(name, is_first, weights, all_fused):
    x, edge_index, weight, _ = random_inputs(width=3 if is_first else WIDTH)
    weight = {"none": None, "fixed": weight.detach(), "learnt": weight}[weights]
    network = torch.nn.ModuleList([Linear(3, WIDTH), BACKBONES[name](WIDTH, 0, batch_norm=True), BatchNorm(WIDTH)])
    for parameter in network.parameters():
        parameter.data += 0.05 * torch.randn_like(parameter)

    def results(block):
        embed, layer, norm = own = copy.deepcopy(network)
        out = block(layer, x, Edges.between(*edge_index, len(x), weight), norm, embed if is_first else None)
        first = [gradient(out.sin().sum(), source) for source in (own, x, *[weight] * (weights == "learnt"))]
        (slope,) = torch.autograd.grad(out.sin().sum(), x, create_graph=True)
        return out.grad_fn.name(), [
            out,
            norm.running_mean,
            norm.running_var,
            *first,
            gradient(slope.square().sum(), own),
        ]

    operation, fast = results(BACKBONES[name].block)
    with without_kernels():
        plain_operation, plain = results(Layer.block)
    assert (operation, plain_operation) == ("_NodeBackward", "ReluBackward0")
    for found, expected in zip(fast, plain, strict=True):
        assert (found - expected).norm() <= 1e-4 * expected.norm()


@pytest.mark.parametrize("name", SPATIAL)
def test_every_layer_uses_edge_weights_and_features(name):
    h, edge_index, weight, attr = random_inputs()
    layer = BACKBONES[name](WIDTH, 3, batch_norm=False)
    loss = layer(h, Edges.between(*edge_index, len(h), weight, attr.requires_grad_())).square().sum()
    assert reaches(loss, weight)
    assert reaches(loss, attr)
    with_ones = layer(h, Edges.between(*edge_index, len(h), torch.ones_like(weight), attr))
    assert_close(with_ones, layer(h, Edges.between(*edge_index, len(h), None, attr)))


@pytest.mark.parametrize("name", [name for name in SPATIAL if name != "ogb-gcn"])  # its degrees ignore weights
def test_weights_of_zero_remove_the_edges_and_keep_gradients_finite(name):
    h, edge_index, weight, attr = random_inputs()
    layer, zeros = BACKBONES[name](WIDTH, 3, batch_norm=False), torch.zeros_like(weight, requires_grad=True)
    out = layer(h, Edges.between(*edge_index, len(h), zeros, attr))
    assert_close(out, layer(h, Edges.between(*edge_index[:, :0], len(h), None, attr[:0])))
    assert gradient(out.sum(), zeros).isfinite().all()


def test_attention_sums_to_one_and_is_a_mean_until_it_is_learnt():
    h, edge_index, _, _ = random_inputs()
    layer, edges = BACKBONES["gat"](WIDTH, 0, batch_norm=False), Edges.between(*edge_index, len(h))
    values, attention, looped = layer.attend(h, edges)
    assert_close(looped.receivers.sum(attention), torch.ones(len(h), layer.heads))

    mean = looped.receivers.mean(looped.senders.spread(values.flatten(1)))
    assert not torch.allclose(layer(h, edges), mean, atol=1e-3)
    assert reaches(layer(h, edges).square().sum(), layer.sender)
    layer.sender.data.zero_()
    layer.receiver.data.zero_()
    assert_close(layer(h, edges), mean)


def test_an_attended_layer_shares_out_each_nodes_degree_by_a_softmax():
    h, edge_index, weight, attr = random_inputs()
    (senders, receivers), inner = edge_index, BACKBONES["graphconv"](WIDTH, 3, batch_norm=False)
    layer = Attended(inner, WIDTH, 3)
    ends = layer.score_ends.from_sender(h)[senders] + layer.score_ends.from_receiver(h)[receivers]
    scores = torch.nn.functional.leaky_relu(ends + layer.score_edges(attr), 0.2).squeeze(1)
    shared_out = softmax(scores + weight.log(), receivers) * scatter(weight, receivers)[receivers]

    out = layer(h, Edges.between(*edge_index, len(h), weight, attr))
    assert_close(out, inner(h, Edges.between(*edge_index, len(h), shared_out, attr)))
    assert reaches(out.square().sum(), layer.score_ends)


@pytest.mark.parametrize("name", SPATIAL)
@pytest.mark.parametrize("layers", [1, 3])
def test_without_the_last_relu_an_encoder_lacks_that_and_nothing_else(name, layers):
    def embeddings(last_relu):
        torch.manual_seed(0)
        model = ModelSettings(backbone=name, layers=layers, width=WIDTH, last_relu=last_relu)
        return encoder_for(model, node_width=3, edge_width=0)(batch)

    batch = whole(graph_set(random_graphs(6)))
    assert embeddings(False).min() < 0
    assert_close(embeddings(False).relu(), embeddings(True), atol=1e-4, rtol=1e-4)
