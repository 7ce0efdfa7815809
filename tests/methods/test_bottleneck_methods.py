from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from graphshift.graphs.batch import Edges
from graphshift.methods.gib import connectivity_loss
from graphshift.nn.divergences import bernoulli_kl
from graphshift.nn.optimisers import Adam
from graphshift.settings.shared import TrainingSettings
from graphshift.training.checkpoint import weights_of
from tests.toys import SCHEMAS, graph_set, method_and_batch, plain_graph, reaches, whole


def test_gibs_connectivity_on_two_cliques():
    cliques = [*combinations(range(3), 2), *combinations(range(3, 6), 2)]
    batch = whole(graph_set([plain_graph(6, cliques)], "weighted"))
    assert connectivity_loss(torch.eye(2).repeat_interleave(3, dim=0), batch) == 0
    assert connectivity_loss(torch.full((6, 2), 0.5), batch).item() == pytest.approx(0.25)


@pytest.mark.parametrize("dependent", [True, False])
def test_gibs_critic_finds_information_only_where_there_is_some(dependent):
    gib, _ = method_and_batch("gib", critic_lr=0.01)

    def pairs(count):
        whole = torch.randn(count, 8)
        return whole, whole if dependent else torch.randn(count, 8)

    for _ in range(60):
        gib.critic.fit(*pairs(64), steps=3)
    estimate = gib.critic(*pairs(2000))
    assert estimate > 0.5 if dependent else estimate < 0.05


def test_the_critics_written_gradient_equals_autograds():
    critic, found, (a, b) = method_and_batch("gib")[0].critic, [], torch.randn(2, 9, 8)
    critic.optimiser.descend = found.extend
    torch.manual_seed(0)
    critic.fit(a, b, steps=1)
    torch.manual_seed(0)
    assert_close(found, list(torch.autograd.grad(-critic(a, b), list(critic.parameters()))))


def test_gibs_critic_and_model_each_have_their_own_optimiser():
    gib, batch = method_and_batch("gib", network={"batch_norm": False})

    def changed_by(action):
        before = weights_of(gib)
        result = action()
        return result, {
            key.split(".")[0] for key, now in weights_of(gib).items() if not np.array_equal(before[key], now)
        }

    terms, changed = changed_by(lambda: gib.loss(batch))
    assert changed == {"critic"}
    assert reaches(terms["information"], gib.assigner)
    assert reaches(terms["connectivity"], gib.assigner)
    optimiser = Adam(gib.trained_parameters, 0.01)
    assert changed_by(lambda: optimiser.minimise(sum(terms.values())))[1] == {"encoder", "assigner", "head"}


def test_gibs_whole_graph_vectors_differ_within_a_batch():
    gib, batch = method_and_batch("gib")
    assert len(gib.embed(batch)[0].unique(dim=0)) == len(batch)


def test_gsats_divergence():
    assert bernoulli_kl(torch.tensor([0.7, 0.9]).logit(), 0.7).tolist() == pytest.approx([0, 0.1163], abs=1e-4)


@pytest.mark.parametrize("attend_to", ["edges", "nodes"])
def test_gsat_is_noisy_in_training_only_and_both_terms_train_the_scorer(attend_to):
    gsat, batch = method_and_batch("gsat", "weighted", attend_to=attend_to, scorer_dropout=0)
    assert all(reaches(term, gsat.scorer) for term in gsat.loss(batch).values())
    assert not torch.equal(gsat(batch), gsat(batch))
    assert torch.equal(gsat.eval()(batch), gsat(batch))
    alpha = gsat.explain(batch)["edge_scores"]
    assert_close(alpha, batch.edges.reversed(alpha))


def test_gsats_attention_scales_the_messages():
    gsat, batch = method_and_batch("gsat")
    ones, edgeless = torch.ones(len(batch.edges)), Edges.between(*batch.edge_index[:, :0], len(batch.x))
    assert_close(gsat.classify(batch, ones), gsat.head(gsat.encoder.pooled(batch)))
    assert_close(gsat.classify(batch, 0 * ones), gsat.head(gsat.encoder.pooled(replace(batch, edges=edgeless))))


def test_gsats_prior_falls_and_no_epoch_counts_before_it_rests():
    gsat, _ = method_and_batch("gsat", decay_epochs=2)
    schedule = []
    for epoch in range(1, 9):
        gsat.start_epoch(epoch)
        schedule.append((gsat.prior, gsat.is_warm()))
    assert schedule == [(0.9, False)] * 2 + [(0.8, False)] * 2 + [(0.7, True)] * 4
    assert "epoch 5" in gsat.objection(gsat.settings, SCHEMAS["real"], TrainingSettings(epochs=4))
    assert gsat.objection(gsat.settings, SCHEMAS["real"], TrainingSettings(epochs=5)) is None
