import copy

import pytest
import torch
from torch.testing import assert_close
from torch_geometric.nn import GCNConv, global_add_pool, global_max_pool, global_mean_pool
from torch_geometric.utils import dense_to_sparse

from graphshift.nn import products
from graphshift.nn.blocks import BatchNorm, Dropout, frozen_statistics
from graphshift.nn.dense_gcn import DenseGCN
from graphshift.nn.kmeans import kmeans
from graphshift.nn.products import linear
from tests.toys import graph_set, method_and_batch, model_for, plain_graph, whole


def test_the_numpy_product_has_right_first_and_second_derivatives(monkeypatch):
    monkeypatch.setattr(products, "LARGE_PRODUCT", 0)
    monkeypatch.setattr(products, "IS_INTEL", False)
    inputs = [torch.randn(shape, dtype=torch.float64, requires_grad=True) for shape in ((5, 3), (4, 3), (4,))]
    assert "Numpy" in linear(*inputs).grad_fn.name()
    assert_close(linear(*inputs), torch.nn.functional.linear(*inputs))
    assert torch.autograd.gradcheck(linear, inputs)
    assert torch.autograd.gradgradcheck(linear, inputs)


@pytest.mark.parametrize("p", [0.1, 0.5, 0.9])
def test_dropout_drops_its_share_in_every_column_and_keeps_the_mean(p):
    torch.manual_seed(0)
    x = torch.ones(40_001, 4)
    out = Dropout(p)(x)
    assert_close((out == 0).float().mean(0), torch.full([4], p), atol=0.01, rtol=0)
    assert_close(out.unique(), torch.tensor([0, 1 / (1 - p)]))
    assert_close(Dropout(p).eval()(x), x)


def test_batch_norm_equals_torchs_but_takes_one_row_and_can_be_frozen():
    ours, theirs, x = BatchNorm(3), torch.nn.BatchNorm1d(3), torch.randn(6, 3) + 2
    assert_close(ours(x), theirs(x))
    with frozen_statistics(ours):
        assert_close(ours(x + 5), copy.deepcopy(theirs)(x + 5))
    assert_close(ours(x[:1]), theirs.eval()(x[:1]))


def test_the_dense_gcn_equals_pygs():
    ours, x = DenseGCN([3, 4, 4], dropout=0), torch.randn(6, 5, 3)
    upper = (torch.rand(6, 5, 5) < 0.5).float().triu(1)
    h, (edge_index, _) = x.flatten(0, 1), dense_to_sparse(upper + upper.mT)
    for depth, layer in enumerate(ours.layers):
        layer.bias.data.normal_()
        twin = GCNConv(layer.in_features, layer.out_features)
        twin.load_state_dict({"lin.weight": layer.weight, "bias": layer.bias})
        h = twin(h.relu() if depth else h, edge_index)
    assert_close(ours(x, upper + upper.mT), h.view(6, 5, 4).mean(1))


@pytest.mark.parametrize(
    ("readout", "pool"), [("mean", global_mean_pool), ("sum", global_add_pool), ("max", global_max_pool)]
)
def test_readouts_equal_pygs(readout, pool):
    erm, batch = method_and_batch("erm", network={"readout": readout})
    assert_close(erm.encoder.pooled(batch), pool(erm.encoder(batch), batch.batch))


@pytest.mark.parametrize("virtual_node", [False, True])
def test_only_a_virtual_node_carries_news_between_unjoined_nodes(virtual_node):
    graphs = graph_set([plain_graph(2, []), plain_graph(1, [])], "weighted")
    h = model_for("erm", graphs, virtual_node=virtual_node).method.eval().encoder(whole(graphs))
    assert torch.allclose(h[0], h[2]) != virtual_node


@pytest.mark.parametrize("seed", range(5))
def test_kmeans_recovers_separated_groups(seed):
    torch.manual_seed(seed)
    truth = torch.arange(30) % 3
    found = kmeans(10 * torch.eye(3)[truth] + torch.randn(30, 3), 3).index
    assert torch.equal(found[:, None] == found, truth[:, None] == truth)
