"""DANN, CORAL, Mixup and LECI against their closed forms."""

from itertools import combinations

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import cross_entropy
from torch.testing import assert_close

from graphshift.graphs.segments import Segments
from graphshift.methods.coral import covariance_gap
from graphshift.nn.reversal import ramp, reverse_gradient
from tests.toys import gradient, method_and_batch, reaches


def part_way(method, share=0.3):
    method.clock.epochs_done, method.clock.length = 10 * share, 10
    return 2 / (1 + np.exp(-10 * share)) - 1


def test_reversal_keeps_the_value_and_turns_the_gradient():
    x = torch.randn(5, requires_grad=True)
    assert torch.equal(reverse_gradient(x, 3.0), x)
    assert_close(gradient(reverse_gradient(x, 3.0).square().sum(), x), -6 * x.detach())
    assert ramp(0) == 0


def test_danns_encoder_climbs_the_term_that_its_adversary_descends():
    method, batch = method_and_batch("dann", environments="site", penalty=0.5)
    rise, term = part_way(method), method.loss(batch)["adversary"]
    plain = 0.5 * cross_entropy(method.adversary(method.encoder.pooled(batch)), batch.columns["site"])
    assert_close(term, plain)
    assert reaches(term, method.encoder)
    assert_close(gradient(term, method.encoder), -rise * gradient(plain, method.encoder))
    assert_close(gradient(term, method.adversary), gradient(plain, method.adversary))


@pytest.mark.parametrize(("with_means", "expected"), [(False, 0.0), (True, 2.25)])
def test_coral_sees_a_shift_of_the_mean_only_in_goods_form(with_means, expected):
    z, environments = torch.tensor([[0.0], [2], [1], [3]]), Segments(torch.tensor([0, 0, 1, 1]), 2)
    assert covariance_gap(z, environments, with_means).item() == pytest.approx(expected)


@given(st.lists(st.integers(0, 4), min_size=1, max_size=14))
def test_coral_is_the_mean_over_pairs_of_numpys_covariances(index):
    z, index = np.random.default_rng(0).normal(size=(len(index), 3)), np.array(index)
    covariances = [np.cov(z[index == each].T) for each in range(5) if (index == each).sum() > 1]
    gaps = [np.square(first - second).sum() / 36 for first, second in combinations(covariances, 2)]
    found = covariance_gap(torch.from_numpy(z), Segments(torch.from_numpy(index), 5), with_means=False)
    assert found.item() == pytest.approx(np.mean(gaps or [0]), abs=1e-12)


def test_mixup_is_erm_at_a_share_of_one_and_blends_the_labels_otherwise():
    (method, batch), partners = method_and_batch("mixup"), torch.randperm(12)
    assert_close(method.mixed_risk(batch, 1.0, partners), method.risk(method(batch), batch))
    z, labels = method.encoder.pooled(batch), torch.eye(3)[batch.y]
    expected = cross_entropy(method.head(0.3 * z + 0.7 * z[partners]), 0.3 * labels + 0.7 * labels[partners])
    assert_close(method.mixed_risk(batch, 0.3, partners), expected)


def test_mixup_never_mixes_in_evaluation():
    (mixup, batch), (erm, _) = method_and_batch("mixup"), method_and_batch("erm")
    assert torch.equal(mixup.eval()(batch), erm.eval()(batch))


def leci_terms(**strengths):
    method, batch = method_and_batch("leci", environments="site", **strengths)
    part_way(method)
    return method, method.loss(batch)


def test_at_strength_zero_lecis_adversaries_learn_but_give_the_selector_no_gradient():
    method, terms = leci_terms(environment_strength=0, label_strength=0)
    adversaries = terms["environment_adversary"] + terms["label_adversary"]
    assert not any(reaches(adversaries, each) for each in (method.selector, method.scorer, method.encoder))
    assert all(reaches(adversaries, each) for each in (method.environment_encoder, method.rest_encoder))
    assert reaches(terms["risk"], method.selector)


@pytest.mark.parametrize(("name", "climber"), [("environment", "scorer"), ("label", "scorer"), ("feature", "filter")])
def test_a_strength_of_leci_scales_only_a_gradient_which_raises_the_adversarys_loss(name, climber):
    term, setting = f"{name}_adversary", f"{name}_strength"
    (weak, weak_terms), (strong, strong_terms) = (leci_terms(**{setting: strength}) for strength in (1, 3))
    assert_close(weak_terms[term], strong_terms[term])
    direction = gradient(weak_terms[term], getattr(weak, climber))
    assert_close(gradient(strong_terms[term], getattr(strong, climber)), 3 * direction)

    method, batch = method_and_batch("leci", environments="site", **{setting: 1})  # the same weights and noise again
    weights = list(getattr(method, climber).parameters())
    stepped = torch.nn.utils.parameters_to_vector(weights) - 0.02 * direction / direction.norm()
    torch.nn.utils.vector_to_parameters(stepped.detach(), weights)
    assert method.loss(batch)[term] > weak_terms[term]


def test_lecis_mask_is_the_same_both_ways_along_an_undirected_edge():
    method, batch = method_and_batch("leci", "categorical")
    mask = torch.zeros(batch.num_nodes, batch.num_nodes).index_put(tuple(batch.edge_index), method.attend(batch)[2])
    assert_close(mask, mask.T)
