"""Every method on several end points with gaps."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.nn.functional import binary_cross_entropy_with_logits, mse_loss
from torch.testing import assert_close

from graphshift.estimators.neural import NeuralModel
from graphshift.registry import METHODS
from graphshift.settings.shared import TrainingSettings
from tests.methods.test_every_method import SHORT
from tests.toys import CPU, NETWORKS, SCHEMAS, graph_set, model_for, random_graphs, whole

LABELS = SCHEMAS["real"].model_copy(
    update={"classes": ("no", "yes"), "metric": "roc_auc", "endpoints": ("a", "b", "c")}
)
NUMBERS = LABELS.model_copy(update={"classes": (), "metric": "rmse"})
SCALES = np.array([1.0, 10.0, 100.0])


def graphs_with_gaps(schema, count, method="erm"):
    """End point k tells whether a graph is of the toys' class k."""
    rng, graphs = np.random.default_rng(0), []
    for graph in random_graphs(count):
        y = np.eye(3, dtype=int)[graph.y] * (1 if schema.classes else SCALES)
        graphs.append(replace(graph, y=np.where(rng.random(3) < 0.3, -1 if schema.classes else np.nan, y)))
    return graph_set(graphs, schema, method)


@pytest.mark.parametrize("schema", [LABELS, NUMBERS], ids=["labels", "numbers"])
def test_the_mean_loss_is_that_of_the_known_cells_and_its_gradient_is_autograds(schema):
    graphs = graphs_with_gaps(schema, 30)
    task, y, logits = model_for("erm", graphs).method.task, whole(graphs).y, torch.randn(30, 3, requires_grad=True)
    known = y >= 0
    if schema.classes:
        expected = binary_cross_entropy_with_logits(logits[known], y[known].float())
    else:
        standardised = (graphs.labels - np.nanmean(graphs.labels, 0)) / np.nanstd(graphs.labels, 0)
        expected = mse_loss(logits[known], torch.from_numpy(standardised).float()[known]) / 2
    assert_close(task.loss(logits, y).mean(), expected)
    assert_close(task.loss_gradient(logits, y), *torch.autograd.grad(task.loss(logits, y).sum(), logits))


@pytest.mark.parametrize(
    ("name", "schema"),
    [*((name, LABELS) for name in NETWORKS if name != "gala"), *((name, NUMBERS) for name in ("erm", "irm", "cvg"))],
)
def test_a_method_learns_them(name, schema, tmp_path):
    graphs, training = graphs_with_gaps(schema, 240, name), TrainingSettings(epochs=6, lr=0.01)
    assert METHODS[name].objection(METHODS[name].Settings(**SHORT.get(name, {})), schema, training) is None
    train, val = graphs.subset(np.arange(180)), graphs.subset(np.arange(180, 240))
    model = model_for(name, train, SHORT.get(name), width=16)
    score = model.fit(train, val, training, tmp_path / "c").best["val"]
    assert score > 0.85 if schema.classes else score < 0.8 * np.nanstd(val.labels, axis=0).mean()
    model.save(tmp_path / "model")
    np.testing.assert_array_equal(NeuralModel.load(tmp_path / "model", CPU).predict(val), model.predict(val))


def test_gala_refuses_them():
    assert "several end points" in METHODS["gala"].objection(METHODS["gala"].Settings(), LABELS, TrainingSettings())
