"""Device mix-ups and waits for the host. The meta device holds no data, so it shows both without a GPU."""

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from graphshift.estimators.neural import NeuralModel
from graphshift.graphs import graph_set as graph_set_module
from graphshift.nn.optimisers import Adam
from graphshift.settings.shared import TrainingSettings
from graphshift.training.steps import train_step
from tests.methods.test_every_method import SHORT
from tests.toys import BACKBONE_FOR, CPU, NETWORKS, SCHEMAS, SPATIAL, graph_set, model_for, random_graphs, whole

META, CUDA = torch.device("meta"), torch.device("cuda")
FIXED_SHAPES = ["erm", "cvg", "attention", "gsn", "gsat", "gib", "irm", "vrex", "groupdro"]  # cut out no subgraph
FIXED_SHAPES += ["dann", "coral", "mixup", "leci", "grea", "imold"]
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")


class OneDevice(TorchDispatchMode):
    """The meta device lets some operations mix devices, which CUDA would refuse."""

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, torch.Tensor) and leaf.dim()]
        assert len({tensor.device for tensor in tensors}) <= 1, f"{operation} mixes devices"
        return operation(*args, **kwargs or {})


def step_without_data(name, kind, **network):
    graphs = graph_set(random_graphs(6, kind), kind, name, META)
    method = model_for(name, graphs, {"critic_steps": 1} if name == "gib" else {}, dropout=0.1, **network).method
    with OneDevice():
        batch = whole(graphs)
        _, values = train_step(method, Adam(method.trained_parameters, 1e-3), batch)
        return values.device, method.eval()(batch).device


@pytest.mark.parametrize("name", FIXED_SHAPES)
@pytest.mark.parametrize("kind", SCHEMAS)
def test_a_step_stays_on_the_device_and_never_reads_from_it(name, kind):
    assert step_without_data(name, kind, backbone=BACKBONE_FOR[kind], virtual_node=True) == (META, META)


@pytest.mark.parametrize("backbone", SPATIAL)
def test_so_does_every_backbone(backbone):
    assert step_without_data("erm", "categorical", backbone=backbone, readout="max") == (META, META)


def test_so_does_a_data_set_too_large_for_the_device(monkeypatch):
    monkeypatch.setattr(graph_set_module, "home_for", lambda size, device: CPU)
    assert step_without_data("irm", "categorical") == (META, META)


@pytest.mark.parametrize("name", NETWORKS)
def test_no_method_makes_a_tensor_on_the_default_device(name):
    """With the data on the CPU and another default, a forgotten `device=` mixes devices. This covers every method."""
    graphs = graph_set(random_graphs(6, "categorical"), "categorical", name)
    method, batch = model_for(name, graphs, dropout=0.1).method, whole(graphs)
    with META, OneDevice():
        assert sum(method.loss(batch).values()).isfinite()


@needs_gpu
@pytest.mark.parametrize("name", NETWORKS)
@pytest.mark.parametrize("kind", SCHEMAS)
def test_a_model_trained_on_a_gpu_scores_the_same_on_the_cpu(name, kind, tmp_path):
    on_gpu, on_cpu = (graph_set(random_graphs(33, kind), kind, name, device) for device in (CUDA, CPU))
    model = model_for(name, on_gpu, SHORT.get(name), backbone=BACKBONE_FOR[kind])
    assert model.fit(on_gpu, on_gpu, TrainingSettings(epochs=3), tmp_path / "checkpoint").divergence is None
    model.save(tmp_path / "model")
    expected = NeuralModel.load(tmp_path / "model", CPU).predict(on_cpu)
    np.testing.assert_allclose(model.predict(on_gpu), expected, atol=1e-3)


@needs_gpu
@pytest.mark.parametrize("name", ["erm", "cvg"])
def test_a_step_on_a_gpu_never_synchronises(name):
    graphs = graph_set(random_graphs(12, "categorical"), "categorical", device=CUDA)
    method = model_for(name, graphs, backbone="gin").method
    optimiser, batches = Adam(method.trained_parameters, 1e-3), graphs.batches(4)
    train_step(method, optimiser, next(batches))  # the first batch sends the epoch's order to the device
    torch.cuda.set_sync_debug_mode("error")
    try:
        _, values = train_step(method, optimiser, next(batches))
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert values.isfinite().all()
