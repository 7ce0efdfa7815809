from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import gammaln
from scipy.stats import dirichlet_multinomial
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from graphshift.bayes import HDPMixture
from graphshift.bayes.checks import BadInput
from graphshift.bayes.hierarchy import draw_dirichlet, draw_tables, log_evidence
from graphshift.bayes.new_documents import Topics
from graphshift.bayes.symbols import Corpus

BARS = np.kron(np.eye(4), np.full(5, 0.2))  # four topics, each with five symbols of its own


@pytest.fixture(scope="module")
def planted():
    rng = np.random.default_rng(0)
    shares = rng.dirichlet(np.full(4, 0.3), 100)
    documents = [rng.choice(20, 40, p=share @ BARS) for share in shares]
    return documents, shares, HDPMixture(n_sweeps=200, random_state=0).fit(documents)


def test_planted_topics_and_shares_are_found(planted):
    documents, shares, model = planted
    assert model.weights_[:4].sum() > 0.97
    nearest = (model.components_[:4] @ BARS.T).argmax(axis=1)
    np.testing.assert_allclose(model.components_[:4], BARS[nearest], atol=0.05)
    assert np.abs(model.transform(documents)[:, :4] - shares[:, nearest]).mean() < 0.05
    assert 0.7 < model.trace_["concentration"][100:].mean() < 2  # 4 * 0.3 made the data


def test_a_document_gets_the_same_answer_in_any_company(planted):
    documents, _, model = planted
    assert model.score_samples(documents[:3])[2] == model.score_samples(documents[2:])[0]
    np.testing.assert_array_equal(model.transform(documents[:3])[2], model.transform(documents[2:])[0])


@given(st.lists(st.integers(0, 3), max_size=5), st.integers(0, 99))
def test_the_likelihood_matches_a_sum_over_all_assignments(words, seed):
    rng = np.random.default_rng(seed)
    topics, exact = Topics(rng.dirichlet(np.ones(4), 3), rng.uniform(0.1, 1, 3)), 0.0
    for assignment in product(range(3), repeat=len(words)):
        urn, chance = topics.prior.copy(), 1.0
        for topic, word in zip(assignment, words, strict=True):
            chance *= urn[topic] / urn.sum() * topics.probabilities[topic, word]
            urn[topic] += 1
        exact += chance
    estimate = topics.log_likelihoods(Corpus(np.array(words, np.int64), np.array([0, len(words)])), particles=20_000)
    assert estimate == pytest.approx([np.log(exact)], abs=0.03)


def test_the_trace_scores_tokens_as_scipy_does():
    counts = np.array([[3, 0, 1], [0, 2, 2]])
    orderings = gammaln(counts.sum(axis=1) + 1).sum() - gammaln(counts + 1).sum()
    expected = dirichlet_multinomial.logpmf(counts, np.full(3, 0.4), 4).sum() - orderings
    assert log_evidence(counts, 0.4) == pytest.approx(expected)


def test_tables_and_tiny_dirichlet_draws_have_their_means():
    rng = np.random.default_rng(0)
    assert draw_tables(np.full(5000, 9), 2.0, rng).mean() == pytest.approx(np.sum(2 / (2 + np.arange(9))), abs=0.06)
    draws = draw_dirichlet(np.tile([1e-9, 3e-9, 0], (5000, 1)), rng)
    np.testing.assert_allclose(draws.mean(axis=0), [0.25, 0.75, 0], atol=0.02)


def test_a_sparse_matrix_is_read_as_counts():
    by_counts = HDPMixture(n_sweeps=5, random_state=0).fit(sparse.csr_array([[2, 0, 1, 0], [0, 0, 0, 0], [0, 3, 0, 0]]))
    by_lists = HDPMixture(n_sweeps=5, random_state=0, vocabulary=range(4)).fit([[0, 0, 2], [], [1, 1, 1]])
    np.testing.assert_array_equal(by_counts.components_, by_lists.components_)
    pipeline = make_pipeline(CountVectorizer(), HDPMixture(n_sweeps=5, random_state=0))
    assert pipeline.fit_transform(["red fish", "blue fish"]).sum(axis=1) == pytest.approx([1, 1])


def test_shares_ignore_unseen_symbols_and_fall_back_on_the_prior(planted):
    *_, model = planted
    with_unseen, without, unseen, empty = model.transform([[3, "new", 4], [3, 4], [99], []])
    np.testing.assert_array_equal(with_unseen, without)
    np.testing.assert_array_equal(unseen, empty)
    np.testing.assert_allclose(empty, model.weights_, atol=0.07)
    assert model.transform([]).shape == (0, model.n_topics_)


@pytest.mark.parametrize(
    ("documents", "message"),
    [
        (["two words"], "Split it into words"),
        (np.ones((2, 3), int), "counts or symbols"),
        (sparse.csr_array([[0.5, 1]]), "must hold counts"),
        (sparse.csr_array([[np.nan, 1]]), "must hold counts"),
        ([{"a": 2}], "Expected a list of symbols"),
    ],
)
def test_what_is_no_document_is_refused(documents, message):
    with pytest.raises(BadInput, match=message):
        HDPMixture().fit(documents)
