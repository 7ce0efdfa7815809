import math

import pytest
import torch
from torch.testing import assert_close

from graphshift.methods.ciga import supervised_contrast
from graphshift.methods.gil import gradient_variance
from tests.toys import gradient, method_and_batch, reaches


@pytest.mark.parametrize(("name", "rounding"), [("dir", torch.floor), ("ciga", torch.ceil)])
def test_the_parts_partition_each_graphs_edges_and_the_scorer_learns(name, rounding):
    method, batch = method_and_batch(name, ratio=0.25, network={"width": 32})
    rationale, rest = method.split(batch)
    edges = batch.edges_by_graph.sizes
    assert_close(rationale.edges_by_graph.sizes, rounding(edges / 4).long())
    assert_close(rationale.edges_by_graph.sizes + rest.edges_by_graph.sizes, edges)
    alpha = method.explain(batch)["edge_scores"].sigmoid()
    assert_close(torch.cat([rationale.edges.weight, 1 - rest.edges.weight]).sort().values, alpha.sort().values)
    assert reaches(method.loss(batch)["risk"], method.scorer)


def test_the_rest_leaves_the_running_statistics_alone():
    ciga, batch = method_and_batch("ciga")
    ciga.embed_rest(ciga.split(batch)[1])
    assert not ciga.encoder.norms[0].running_mean.any()


def test_dirs_shortcut_is_sealed_off():
    method, batch = method_and_batch("dir")
    terms = method.loss(batch)
    assert [name for name, part in method.named_children() if reaches(terms["shortcut"], part)] == ["shortcut_head"]
    assert not reaches(terms["risk"] + terms["variance"], method.shortcut_head)
    assert reaches(1e6 * terms["variance"], method.scorer)
    before = method.eval()(batch)
    method.shortcut_head[-1].bias.data += 5
    assert torch.equal(method(batch), before)


def test_dirs_interventions_pair_each_rest_with_every_rationale():
    method, _ = method_and_batch("dir")
    logits, shortcut, y = torch.randn(4, 3), torch.randn(4, 3), torch.tensor([0, 1, 2, 0])
    expected = torch.stack([torch.nn.functional.cross_entropy(logits * v.sigmoid(), y) for v in shortcut])
    assert_close(method.interventional_risks(logits, shortcut, y), expected)
    assert method.interventional_risks(logits, shortcut[:1].expand(4, 3), y).var() < 1e-12 < expected.var()


@pytest.mark.parametrize("environments", [1, 2, 4])
def test_gils_penalty_on_a_linear_model(environments):
    w, x = torch.randn(3, requires_grad=True), torch.randn(environments, 3)
    by_hand = (2 * (x @ w).unsqueeze(1) * x).var(0, correction=0).sum()  # the gradients of (x_e . w)^2
    found = gradient_variance((x @ w).square(), [w])
    assert_close(found, by_hand)
    assert_close(gradient(found + w.sum(), w), gradient(by_hand + w.sum(), w))


def test_gil_penalises_equal_risks_with_different_gradients():
    w = torch.ones(2, requires_grad=True)
    assert gradient_variance(w.square(), [w]).item() == pytest.approx(2)


def test_both_of_gils_terms_train_the_mask():
    gil, batch = method_and_batch("gil", penalty=1)
    assert all(reaches(term, gil.selector) for term in gil.loss(batch).values())


def test_cigas_contrast_on_orthogonal_classes():
    y = torch.tensor([0, 0, 1, 1])
    vectors = 7 * torch.eye(2)[y]
    assert supervised_contrast(vectors, y, 1).item() == pytest.approx(math.log(1 + 2 / math.e))
    assert supervised_contrast(vectors, torch.tensor([0, 1, 0, 1]), 1).item() == pytest.approx(math.log(math.e + 2))
    assert supervised_contrast(vectors, torch.arange(4), 1) == 0


def test_cigas_hinge_counts_only_a_rest_that_predicts_worse():
    ciga, batch = method_and_batch("ciga")
    batch.y.zero_()
    ciga.rest_head[-1].bias.data = torch.tensor([9.0, 0, 0])
    assert ciga.loss(batch)["hinge"] == 0
    ciga.rest_head[-1].bias.data *= -1
    terms = ciga.loss(batch)
    assert terms["hinge"] > 8
    assert reaches(terms["hinge"], ciga.scorer)
    assert reaches(terms["contrast"], ciga.selector)


def test_cigas_detached_hinge_has_the_same_value_and_trains_only_its_head():
    (attached, batch), (detached, _) = (method_and_batch("ciga", detach_hinge=detach) for detach in (False, True))
    hinge = detached.loss(batch)["hinge"]
    assert_close(hinge, attached.loss(batch)["hinge"])
    assert [name for name, part in detached.named_children() if reaches(hinge, part)] == ["rest_head"]


@pytest.mark.parametrize(("passes_embeddings", "width"), [(False, 3), (True, 8)])
def test_gils_classifier_reads_the_features_or_the_selectors_embeddings(passes_embeddings, width):
    gil, batch = method_and_batch("gil", ratio=1.0, passes_embeddings=passes_embeddings)
    assert gil.select(batch).x.shape[1] == gil.encoder.embed.in_features == width


def test_dir_can_score_an_edge_by_the_inner_product_of_its_ends():
    method, batch = method_and_batch("dir", scorer="inner-product")
    h, (senders, receivers) = method.selector(batch), batch.edge_index
    assert_close(method.explain(batch)["edge_scores"], (h @ h.T)[senders, receivers] / math.sqrt(8))
