from dataclasses import replace

import numpy as np
import pytest
import torch

from graphshift.estimators.neural import NeuralModel
from graphshift.graphs.graph_set import GraphSet
from graphshift.graphs.schema import Schema
from graphshift.graphs.store import write_store
from graphshift.nn.task import Regression, TargetScale
from graphshift.registry import METHODS
from graphshift.settings.shared import TrainingSettings
from tests.toys import CPU, NETWORKS, model_for, random_graphs

SCHEMA = Schema(classes=(), metric="rmse", directed=True)
SHORT = {"gsat": {"decay_epochs": 1}, "gib": {"critic_steps": 2}, "cvg": {"beta_r": 0.01, "beta_g": 0.1}}


@pytest.mark.parametrize("name", sorted(set(NETWORKS) - {"dir", "gala", "gsn"}))
def test_a_method_learns_a_target_far_from_zero(name, tmp_path):
    graphs = [replace(graph, y=1e4 + 100.0 * graph.y, columns={}) for graph in random_graphs(90)]
    graphs = GraphSet(write_store(tmp_path, SCHEMA, graphs), CPU)
    train, val = graphs.subset(np.arange(64)), graphs.subset(np.arange(64, 90))
    model = model_for(name, train, SHORT.get(name), width=16, layers=1)
    progress = model.fit(train, val, TrainingSettings(epochs=12, batch_size=16, lr=0.01), tmp_path / "checkpoint")
    assert progress.best["val"] < 0.8 * val.labels.std()
    assert progress.best["val"] == min(line["val"] for line in progress.history[2 * (name == "gsat") :])
    model.save(tmp_path / "model")
    np.testing.assert_array_equal(NeuralModel.load(tmp_path / "model", CPU).predict(val), model.predict(val))


@pytest.mark.parametrize("name", ["dir", "gala"])
def test_a_method_that_needs_classes_objects(name):
    assert "regression" in METHODS[name].objection(METHODS[name].Settings(), SCHEMA, TrainingSettings())


def test_the_loss_gradient_equals_autograds_and_groups_are_quartiles():
    y = torch.arange(8.0, dtype=torch.float64)
    task, outputs = Regression(SCHEMA, TargetScale.of(y.numpy())), torch.randn(8, 1, requires_grad=True)
    torch.testing.assert_close(
        task.loss_gradient(outputs, y), torch.autograd.grad(task.loss(outputs, y).sum(), outputs)[0]
    )
    assert task.groups(y).tolist() == [0, 0, 1, 1, 2, 2, 3, 3]
