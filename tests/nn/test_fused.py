"""The compiled kernels. test_backbones.py holds whole layers to PyG's, at a size where they run."""

import copy
import subprocess
import sys

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close
from torch_geometric.nn import InstanceNorm

from graphshift.graphs.batch import Edges
from graphshift.graphs.segments import Segments
from graphshift.nn import products
from graphshift.nn.blocks import BatchNorm, frozen_statistics
from graphshift.nn.fused.instance_norm import InstanceNormReLU
from graphshift.nn.fused.kernel import without_kernels
from graphshift.nn.fused.leconv import FusedLEConv
from graphshift.nn.fused.message_sum import MOST_KINDS, MessageSum
from graphshift.nn.fused.norm_relu import NormReLU
from tests.toys import BACKBONE_FOR, NETWORKS, gradient, method_and_batch

SHAPES = {"seed": st.integers(0, 99), "nodes": st.integers(2, 30), "width": st.sampled_from([1, 7, 70])}


def random_edges(nodes, count, attr=None):
    """In no order, with loops and repeats."""
    return Edges.between(*torch.randint(nodes, (2, count)), nodes, attr=attr)


def assert_equals_plain(kernel, *inputs):
    inputs = [each.requires_grad_() for each in inputs]
    fused, plain = kernel(*inputs), kernel.plain(*inputs)
    assert_close(fused, plain, atol=1e-4, rtol=1e-4)
    probe = torch.randn(plain.shape[::-1]).T  # so that the gradient is not contiguous
    assert_close(*(torch.autograd.grad(out, inputs, probe) for out in (fused, plain)), atol=1e-3, rtol=1e-3)


@given(**SHAPES, count=st.integers(0, 60))
def test_leconv_equals_its_definition(seed, nodes, width, count):
    torch.manual_seed(seed)
    inputs = torch.randn(width, nodes).T, torch.rand(count), torch.randn(5, 3 * width), torch.randn(1, 5)
    assert_equals_plain(FusedLEConv(random_edges(nodes, count)), *inputs)


def test_a_kernel_multiplies_alike_on_any_processor(monkeypatch):
    monkeypatch.setattr(products, "IS_INTEL", not products.IS_INTEL)
    inputs = torch.randn(9, 4), torch.rand(20), torch.randn(5, 12), torch.randn(1, 5)
    assert_equals_plain(FusedLEConv(random_edges(9, 20)), *inputs)


@given(**SHAPES, count=st.integers(0, 3 * MOST_KINDS), values=st.sampled_from([2, 100]))
def test_the_message_sum_equals_its_definition_with_few_kinds_of_edge_or_many(seed, nodes, width, count, values):
    torch.manual_seed(seed)
    kernel = MessageSum(edges := random_edges(nodes, count, torch.randint(values, (count, 2)).float()))
    assert_close(kernel.features[kernel.kinds.astype(int)], edges.attr)
    assert values > 2 or len(kernel.features) == len({tuple(row) for row in edges.attr.tolist()})
    table = torch.randn(len(kernel.features), width)
    assert_equals_plain(kernel, torch.randn(nodes, width), torch.randn(1), table, torch.rand(count))


@given(**SHAPES)
def test_norm_relu_equals_its_definition(seed, nodes, width):
    torch.manual_seed(seed)
    assert_equals_plain(NormReLU(1e-5), torch.randn(nodes + 3, width) + 5, torch.randn(width), torch.randn(width))


def test_batch_norm_keeps_torchs_running_statistics_unless_frozen(all_fused):
    ours, theirs, x = BatchNorm(3), torch.nn.BatchNorm1d(3), torch.randn(6, 3) + 2
    assert_close(ours.rectified(x), theirs(x).relu())
    with frozen_statistics(ours):
        assert_close(ours.rectified(x + 5), copy.deepcopy(theirs)(x + 5).relu())
    assert_close(ours.rectified(x[:1]), theirs.eval()(x[:1]).relu())
    assert_close(ours.eval().rectified(x), theirs(x).relu())


def test_instance_norm_equals_pygs_with_empty_graphs_and_graphs_of_one_row():
    torch.manual_seed(0)
    graph, x = torch.tensor([0, 0, 0, 2, 3, 3, 3, 3]), torch.randn(8, 3, requires_grad=True)
    kernel, probe = InstanceNormReLU(Segments(graph, 5, is_sorted=True)), torch.randn_like(x)
    for ours in (kernel(x), kernel.plain(x)):
        assert_close(ours, theirs := InstanceNorm(3)(x, graph).relu())
        assert_close(*(torch.autograd.grad(out, x, probe) for out in (ours, theirs)), atol=1e-4, rtol=1e-4)


def test_a_second_derivative_is_right_where_one_input_derives_from_another():
    torch.manual_seed(0)
    h, matrix = torch.randn(6, 2, requires_grad=True), torch.randn(3, 6, requires_grad=True)
    kernel = FusedLEConv(edges := random_edges(6, 9))

    def curvature(layer):
        out = layer(h, edges.senders.spread(h).sum(1).sigmoid(), matrix, torch.ones(1, 3))
        (slope,) = torch.autograd.grad(out.sin().sum(), h, create_graph=True)
        return slope, torch.autograd.grad(slope.square().sum(), matrix)

    assert_close(curvature(kernel), curvature(kernel.plain), atol=1e-3, rtol=1e-4)


def test_nan_passes_a_fused_relu_so_that_a_diverged_run_is_noticed():
    x = torch.tensor([[torch.nan], [1.0]])
    assert NormReLU(1e-5)(x, torch.ones(1), torch.zeros(1)).isnan().all()
    edges = Edges.between(torch.tensor([0]), torch.tensor([1]), 2, attr=torch.ones(1, 1))
    assert MessageSum(edges)(x, torch.ones(1), torch.ones(1, 1), torch.ones(1))[1].isnan()


@pytest.mark.parametrize("kind", ["real", "categorical"])
@pytest.mark.parametrize("name", NETWORKS)
def test_every_method_has_the_same_loss_and_gradient_with_kernels(name, kind, all_fused):
    def results():
        method, batch = method_and_batch(name, kind, network={"backbone": BACKBONE_FOR[kind]})
        loss = sum(method.loss(batch).values())
        return loss, gradient(loss, method)

    fused = results()
    with without_kernels():
        assert_close(fused, results(), atol=1e-4, rtol=1e-3)


def test_a_small_job_does_not_load_numba():
    code = """
import sys
from tests.toys import method_and_batch
method, batch = method_and_batch("erm")
method.loss(batch)
assert "graphshift.nn.fused.loops" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)
