"""What the pipeline relies on, for every method and every kind of feature."""

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from graphshift.estimators.neural import NeuralModel
from graphshift.nn.optimisers import Adam
from graphshift.registry import METHODS
from graphshift.settings.search import draw_trial
from graphshift.settings.shared import ModelSettings, TrainingSettings
from graphshift.training.checkpoint import weights_of
from graphshift.training.steps import train_step
from tests.toys import (
    BACKBONE_FOR,
    CPU,
    NETWORKS,
    SCHEMAS,
    SPATIAL,
    gradient,
    graph_set,
    model_for,
    random_graph,
    random_graphs,
    renumbered,
    whole,
)

# Settings under which a method learns within a few dozen steps.
SHORT = {"gsat": {"decay_epochs": 1}, "gib": {"critic_steps": 2}, "cvg": {"beta_r": 0.1, "beta_g": 0.1}}
SHORT |= {"gala": {"assistant_epochs": 2}}
# Settings that give a method other parts.
REWIRED = {"attention": {"keep_backbone": True}, "dir": {"scorer": "inner-product"}, "gil": {"passes_embeddings": True}}
REWIRED |= {"leci": {"feature_strength": 0.1, "beta": 0.1, "cools": True}}
EDGE_SCORERS = ("attention", "topk", "gib", "gsat", "dir", "gil", "ciga")
EDGE_SCORERS += ("leci", "gala", "grea", "imold", "prune-edges")
every_method = pytest.mark.parametrize("name", NETWORKS)
every_wiring = pytest.mark.parametrize(
    ("name", "settings"), [*((name, SHORT.get(name)) for name in NETWORKS), *REWIRED.items()]
)


class Killed(Exception):
    pass


def kill_after_three(progress):
    if len(progress.history) == 3:
        raise Killed


@every_wiring
@pytest.mark.parametrize("kind", SCHEMAS)
def test_a_method_trains_resumes_and_scores_each_graph_alone(name, settings, kind, tmp_path):
    rng = np.random.default_rng(0)
    usual = random_graphs(241, kind)  # 193 train, so the last batch holds one graph
    degenerate = [random_graph(rng, kind, nodes=nodes, y=0, density=0) for nodes in (1, 2, 1)]
    originals = [*usual, *degenerate]
    graphs = graph_set([*originals, *(renumbered(graph, rng) for graph in originals)], kind, name)
    train, val = graphs.subset(np.arange(193)), graphs.subset(np.arange(193, 241))
    training = TrainingSettings(epochs=6, batch_size=32, lr=0.01)

    def new_model():
        network = {"backbone": BACKBONE_FOR[kind], "virtual_node": kind == "categorical", "dropout": 0.1, "width": 16}
        return model_for(name, graphs, settings, **network)

    # It learns the planted signal.
    model = new_model()
    progress = model.fit(train, val, training, tmp_path / "whole")
    assert progress.divergence is None
    assert progress.best["val"] >= 0.75  # more than two classes of three

    # Killed and resumed, it ends exactly where it would have.
    with pytest.raises(Killed):
        new_model().fit(train, val, training, tmp_path / "killed", kill_after_three)
    resumed = new_model()
    history = resumed.fit(train, val, training, tmp_path / "killed").history
    assert [line["loss"] for line in history] == [line["loss"] for line in progress.history]
    resumed.save(tmp_path / "model")
    logits = model.predict(graphs)
    np.testing.assert_array_equal(NeuralModel.load(tmp_path / "model", CPU).predict(graphs), logits)

    # A graph's score depends on neither its numbering nor its company.
    assert logits.shape == (len(graphs), model.method.task.outputs)
    np.testing.assert_allclose(*np.split(logits, 2), atol=1e-3)
    for position in (0, 1, 2, 241, 242):
        np.testing.assert_allclose(model.predict(graphs.subset(np.array([position])))[0], logits[position], atol=1e-3)

    # Edgeless graphs first, last, alone or as the whole batch; one class and one environment.
    model.method.train()
    for positions in ([241, 0, 1], [0, 1, 242], [241], [0], [241, 242, 243], [0, 6, 12]):
        batch = whole(graphs.subset(np.array(positions)))
        batch.columns["site"].zero_()
        loss = sum(model.method.loss(batch).values())
        assert loss.isfinite()
        assert gradient(loss, model.method).isfinite().all()


@every_wiring
@pytest.mark.parametrize("backbone", SPATIAL)
def test_a_method_takes_a_step_on_every_backbone(name, settings, backbone):
    graphs = graph_set(random_graphs(5, "categorical"), "categorical", name)
    method = model_for(name, graphs, settings, backbone=backbone, readout="max").method
    before = weights_of(method)
    _, values = train_step(method, Adam(method.trained_parameters, 0.01), whole(graphs))
    after = weights_of(method)
    assert values.isfinite().all()
    assert all(np.isfinite(array).all() for array in after.values())
    assert any(not np.array_equal(before[key], after[key]) for key in before if key.endswith("embed.weight"))


@every_method
@pytest.mark.parametrize("kind", ["real", "categorical"])
def test_logits_of_fifty_give_finite_gradients(name, kind):
    graphs = graph_set(random_graphs(6, kind), kind, name)
    method = model_for(name, graphs, SHORT.get(name)).method
    method.head[-1].bias.data = torch.tensor([50.0, -50.0, 50.0])[: method.task.outputs]
    assert gradient(sum(method.loss(whole(graphs)).values()), method).isfinite().all()


@every_method
def test_weights_of_nan_are_reported_as_divergence_and_crash_nothing(name, tmp_path):
    graphs = graph_set(random_graphs(12), method=name)
    model = model_for(name, graphs, SHORT.get(name), readout="max")
    for parameter in model.method.parameters():
        parameter.data.fill_(torch.nan)
    progress = model.fit(graphs, graphs, TrainingSettings(epochs=3, batch_size=6), tmp_path / "checkpoint")
    assert "not finite in epoch 1" in progress.divergence


@every_method
def test_every_trial_of_a_search_space_is_a_valid_setting(name):
    method = METHODS[name]
    groups = {"": method.Settings, "model": ModelSettings, "training": TrainingSettings}
    for trial in range(20):
        for path, value in draw_trial(method.search_space, 0, trial).items():
            group, _, key = path.rpartition(".")
            assert getattr(groups[group](**{key: value}), key) == value


@pytest.mark.parametrize(
    ("name", "settings"),
    [*((name, None) for name in EDGE_SCORERS), *REWIRED.items()],
)
def test_edge_scores_follow_the_stores_edges(name, settings):
    graphs = graph_set(random_graphs(4, "weighted"), "weighted")
    model = model_for(name, graphs, settings)
    alone = [model.explain(graphs.subset(np.array([position])))["edge_scores"] for position in range(4)]
    scores = model.explain(graphs)["edge_scores"]
    assert len(scores) == len(whole(graphs).edges)
    assert scores.std() > 0
    assert_close(scores, np.concatenate(alone), atol=1e-4, rtol=1e-4)
