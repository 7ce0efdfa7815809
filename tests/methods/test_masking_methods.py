"""GALA, GREA, iMoLD and PrunE against their closed forms."""

import math

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from graphshift.graphs.segments import Segments
from graphshift.methods.gala import GALA, contrast_across_groups
from graphshift.methods.prune_edges import PruneEdges
from graphshift.nn.codebook import Codebook
from graphshift.nn.optimisers import Adam
from graphshift.settings.shared import TrainingSettings
from graphshift.training.checkpoint import weights_of
from graphshift.training.steps import train_step
from tests.toys import SCHEMAS, graph_set, method_and_batch, model_for, random_graphs, reaches


def parts_changed_by_a_step(method, batch, epoch, with_buffers=False):
    method.train().start_epoch(epoch)
    before = weights_of(method)
    train_step(method, Adam(method.trained_parameters, 0.01, weight_decay=0.1), batch)
    after, names = weights_of(method), before if with_buffers else dict(method.named_parameters())
    return {name.partition(".")[0] for name in names if not np.array_equal(before[name], after[name])}


def test_galas_contrast_is_log_two_for_equal_vectors():
    labels, groups = torch.tensor([0, 0, 1, 1]), torch.tensor([0, 1, 0, 1])
    assert contrast_across_groups(torch.ones(4, 3), labels, groups).item() == pytest.approx(math.log(2))


def test_galas_contrast_is_its_sum_written_out():
    z, labels, groups = torch.randn(12, 4), torch.arange(12) % 3, torch.arange(12) // 5
    likeness, means = torch.cosine_similarity(z[None], z[:, None], dim=2).exp(), []
    for i in range(12):
        positives = [j for j in range(12) if labels[j] == labels[i] and groups[j] != groups[i]]
        negatives = [j for j in range(12) if labels[j] != labels[i] and groups[j] == groups[i]]
        means.append(-(likeness[i, positives] / likeness[i, positives + negatives].sum()).log().mean())
    assert_close(contrast_across_groups(z, labels, groups), torch.stack(means).mean())


def test_galas_assistant_learns_first_and_is_then_frozen_with_its_statistics():
    method, batch = method_and_batch("gala", assistant_epochs=2)
    assert parts_changed_by_a_step(method, batch, 2, with_buffers=True) == {"assistant"}
    assert not method.is_warm()
    later = parts_changed_by_a_step(method, batch, 3, with_buffers=True)
    assert later == {"selector", "scorer", "encoder", "head", "centres"}
    assert method.is_warm()


def test_galas_risk_is_that_of_a_batch_with_copies_of_the_assistants_mistakes():
    method, batch = method_and_batch("gala", copies=2, group_by="prediction")
    mistakes = (method.assistant.eval()(batch).argmax(1) != batch.y).nonzero().squeeze(1)
    assert 0 < len(mistakes) < len(batch)
    rows = torch.cat([torch.arange(len(batch)), mistakes, mistakes])
    assert_close(method.loss(batch)["risk"], torch.nn.functional.cross_entropy(method(batch)[rows], batch.y[rows]))


@pytest.mark.parametrize(("method", "setting"), [(GALA, "assistant_epochs"), (PruneEdges, "plain_epochs")])
def test_a_first_stage_that_takes_every_epoch_is_refused(method, setting):
    settings = method.Settings(**{setting: 4})
    assert setting in method.objection(settings, SCHEMAS["real"], TrainingSettings(epochs=4))
    assert method.objection(settings, SCHEMAS["real"], TrainingSettings(epochs=5)) is None


def test_with_open_gates_greas_two_risks_are_equal():
    method, batch = method_and_batch("grea", network={"batch_norm": False}, ratio=0.3)
    method.scorer[-1].bias.data.fill_(100)
    terms = method.loss(batch)
    assert_close(terms["risk"], terms["swapped_risk"])
    assert terms["size"].item() == pytest.approx(0.7)


def test_grea_gives_each_rationale_every_rest_and_its_own_label():
    method, batch = method_and_batch("grea", count=5)
    h, gates = method.encoder(batch), method.gates(batch)
    rationales, rests = batch.nodes.sum(gates * h), batch.nodes.sum((1 - gates) * h)
    expected = torch.stack([method.risk(method.head(rationales + rest), batch) for rest in rests]).mean()
    assert_close(method.loss(batch)["swapped_risk"], expected)


@pytest.mark.parametrize(("name", "rest"), [("grea", {"encoder", "head"}), ("imold", {"encoder", "head", "predictor"})])
def test_the_gates_learn_in_epochs_one_five_and_nine_and_the_rest_in_the_others(name, rest):
    method, batch = method_and_batch(name)
    for epoch in range(1, 10):
        expected = {"selector", "scorer"} if epoch in (1, 5, 9) else rest
        assert parts_changed_by_a_step(method, batch, epoch) == expected


def test_a_code_is_the_moving_sum_of_its_vectors_over_their_moving_count():
    codebook, sums, counts = Codebook(6, 2, 0.9), torch.zeros(6, 2), torch.zeros(6)
    first = codebook.codes.clone()
    for _ in range(5):
        vectors = torch.randn(4, 2)
        nearest = torch.cdist(vectors, codebook.codes).argmin(1)
        members = codebook.nearest(vectors)
        assert torch.equal(members.index, nearest)
        codebook.follow(vectors, members)
        sums = 0.9 * sums + 0.1 * torch.zeros(6, 2).index_add(0, nearest, vectors)
        counts = 0.9 * counts + 0.1 * nearest.bincount(minlength=6)
    assert_close(codebook.codes, (sums / counts[:, None]).where(counts[:, None] > 0, first))


def test_imolds_codes_move_in_training_alone_and_survive_a_resume(tmp_path):
    graphs = graph_set(random_graphs(24))
    model, resumed = (model_for("imold", graphs, {"codes": 20}) for _ in range(2))
    for each in (model, resumed):
        each.fit(graphs, graphs, TrainingSettings(epochs=2, batch_size=8), tmp_path / "checkpoint")
    codes = model.method.codebook.codes.clone()
    assert not torch.equal(codes, model_for("imold", graphs, {"codes": 20}).method.codebook.codes)
    model.predict(graphs)
    assert torch.equal(model.method.codebook.codes, codes)
    assert torch.equal(resumed.method.codebook.codes, codes)


@pytest.mark.parametrize(
    ("form", "kept", "cost"),
    [("squared", 19, 0.01), ("lopsided", 19, 0.4), ("squared", 15, 0.01), ("lopsided", 15, 0.1)],
)
def test_prunes_cost_of_keeping_another_share_than_its_ratio(form, kept, cost):
    method, _ = method_and_batch("prune-edges", ratio=0.85, size_cost=form)
    one_graph_and_an_empty_one = Segments(torch.zeros(20, dtype=torch.long), 2)
    assert method.size_cost((torch.arange(20) < kept).float(), one_graph_and_an_empty_one).item() == pytest.approx(
        cost, rel=1e-4
    )


@pytest.mark.parametrize(("form", "cost"), [("squared", (0.25**2 + 0.5**2) / 2), ("lopsided", 0)])
def test_only_prunes_lopsided_cost_lets_one_graph_make_up_for_another(form, cost):
    method, _ = method_and_batch("prune-edges", ratio=0.75, size_cost=form)
    kept, graphs = torch.tensor([1.0] * 9 + [0.0] * 3), Segments(torch.tensor([0] * 8 + [1] * 4), 2, True)
    assert method.size_cost(kept, graphs).item() == pytest.approx(cost)
    assert method.size_cost(torch.zeros(0), Segments(torch.zeros(0, dtype=torch.long), 2)).item() == 0


def test_prune_draws_each_graphs_least_likely_edges_to_one_over_its_edges():
    method, _ = method_and_batch("prune-edges", tail=0.5)
    chances, graphs = torch.tensor([0.9, 0.1, 0.5, 0.8, 0.7, 0.6]), Segments(torch.tensor([0, 0, 0, 0, 1, 1]), 2, True)
    assert method.tail_cost(chances.logit(), graphs).item() == pytest.approx(((0.15 + 0.25) / 2 + 0.1) / 2)


def test_prune_keeps_whole_edges_by_chance_in_training_and_weighs_them_in_evaluation():
    method, batch = method_and_batch("prune-edges")
    scores = torch.full([20_000], 0.8).logit()
    assert set(method.mask(scores).tolist()) == {0, 1}
    assert method.mask(scores).mean().item() == pytest.approx(0.8, abs=0.01)
    assert reaches(method.loss(batch)["risk"], method.selector)
    assert_close(method.eval().mask(scores), scores.sigmoid())


@pytest.mark.parametrize("name", ["grea", "imold"])
def test_the_epoch_before_a_gated_classifier_learns_is_never_chosen(name):
    method, _ = method_and_batch(name)
    warm = [method.start_epoch(epoch) or method.is_warm() for epoch in range(1, 7)]
    assert warm == [False, True, True, True, True, True]
    assert "only the gates" in method.objection(method.settings, SCHEMAS["real"], TrainingSettings(epochs=1))


def test_prunes_plain_epochs_are_validated_on_whole_graphs():
    method, batch = method_and_batch("prune-edges", plain_epochs=1)
    method.eval().start_epoch(1)
    assert_close(method(batch), method.head(method.encoder.pooled(batch)))
