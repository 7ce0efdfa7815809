import numpy as np
import pytest
import torch

from graphshift.settings.shared import TrainingSettings
from graphshift.training import loop
from graphshift.training.sampling import epoch_order
from tests.toys import NETWORKS, graph_set, model_for, random_graphs, whole


@pytest.fixture
def graphs():
    return graph_set(random_graphs(33))


@pytest.mark.parametrize(("count", "steps"), [(33, 2), (5, 1), (1, 1)])
def test_an_uneven_or_short_epoch_trains(graphs, count, steps, tmp_path):
    model = model_for("erm", graphs, virtual_node=True)
    before = model.method.encoder.embed.weight.clone()
    progress = model.fit(graphs.subset(np.arange(count)), graphs, TrainingSettings(epochs=1), tmp_path / "c")
    assert progress.history[0]["steps"] == steps
    assert not torch.equal(before, model.method.encoder.embed.weight)


@pytest.mark.parametrize(
    ("patience", "first_warm", "epochs", "best"), [(None, 1, 7, 7), (2, 1, 5, 3), (2, 4, 7, 7), (1, 5, 6, 5)]
)
def test_the_best_epochs_weights_are_kept(graphs, tmp_path, monkeypatch, patience, first_warm, epochs, best):
    scores = iter([(0.2, 1), (0.6, 1), (0.6, 0.5), (0.4, 1), (0.5, 1), (0.1, 1), (0.9, 1)])
    monkeypatch.setattr(loop, "validate", lambda *_: dict(zip(("val", "val_loss"), next(scores), strict=True)))
    model, by_epoch = model_for("erm", graphs), []
    model.method.is_warm = lambda: len(by_epoch) + 1 >= first_warm
    training = TrainingSettings(epochs=7, patience=patience)
    progress = model.fit(graphs, graphs, training, tmp_path / "c", lambda _: by_epoch.append(model.predict(graphs)))
    assert (len(progress.history), progress.best_epoch) == (epochs, best)
    np.testing.assert_array_equal(model.predict(graphs), by_epoch[best - 1])


@pytest.mark.parametrize("backbone", ["gin", "leconv"])
def test_without_validation_the_running_statistics_are_those_of_the_final_weights(backbone, tmp_path):
    graphs = graph_set(random_graphs(400))
    model = model_for("erm", graphs, backbone=backbone)
    model.fit(graphs, None, TrainingSettings(epochs=3, batch_size=400, lr=0.03), tmp_path / "c")
    at_inference = model.predict(graphs)
    in_training = model.method.train()(whole(graphs)).detach()
    np.testing.assert_allclose(at_inference, in_training, atol=0.01)


@pytest.mark.parametrize("name", NETWORKS)
def test_every_method_trains_without_validation_and_a_finished_checkpoint_gives_the_same_model(graphs, name, tmp_path):
    first, second = model_for(name, graphs), model_for(name, graphs)
    for model in (first, second):
        model.fit(graphs, None, TrainingSettings(epochs=1, batch_size=16), tmp_path / "c")
    assert np.isfinite(first.predict(graphs)).all()
    np.testing.assert_array_equal(first.predict(graphs), second.predict(graphs))


def test_divergence_names_the_term_that_went_first(graphs, tmp_path):
    model, calls = model_for("erm", graphs), iter(range(100))
    sound = model.method.loss

    def loss(batch):
        terms = sound(batch)
        return terms | {"penalty": terms["risk"] * (torch.nan if next(calls) == 6 else 1)}

    model.method.loss = loss
    progress = model.fit(graphs, graphs, TrainingSettings(epochs=3, batch_size=8), tmp_path / "c")
    assert progress.divergence == "the loss term 'penalty' was not finite in epoch 2"
    assert len(progress.history) == 1


def test_seeds_differ(graphs):
    assert not np.array_equal(*(model_for("erm", graphs, seed=seed).predict(graphs) for seed in (0, 1)))


def test_sampling_visits_each_graph_once_or_each_class_equally():
    labels, rng = (np.arange(10_000) < 300).astype(int), np.random.default_rng(0)
    assert sorted(epoch_order(labels, "shuffled", rng)) == list(range(10_000))
    balanced = epoch_order(labels, "class-balanced", rng)
    assert len(balanced) == 10_000
    assert labels[balanced].mean() == pytest.approx(0.5, abs=0.02)
