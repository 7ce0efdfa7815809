"""The finite models that the comparisons draw."""

from itertools import product

import numpy as np
import pytest

from graphshift.bayes.hierarchy import log_evidence
from graphshift.bayes.symbols import encode
from graphshift.bayes_comparisons import lda
from graphshift.bayes_comparisons.baum_welch import fit_hmm, random_hmm

CORPUS = encode([[0, 1, 2, 1, 0, 0], [2], [1, 1, 2, 0]], range(3))


@pytest.mark.parametrize("estimate", ["MAP", "VB"])
def test_baum_welch_takes_hmmlearns_steps(estimate):
    pytest.importorskip("hmmlearn", reason="the benchmark extra is not installed")
    from hmmlearn import hmm, vhmm

    start, count = random_hmm(2, 3, np.random.default_rng(0)), 0.3
    names, options = ("startprob", "transmat", "emissionprob"), {"n_iter": 4, "tol": -np.inf, "init_params": ""}
    if estimate == "MAP":
        peer = hmm.CategoricalHMM(2, **{f"{name}_prior": 1 + count for name in names}, **options)
        peer.startprob_, peer.transmat_, peer.emissionprob_ = fit_hmm(CORPUS, start, "MAP", count, 1)
    else:
        peer = vhmm.VariationalCategoricalHMM(2, n_features=3, **options)
        for name, counts in zip(names, expected_counts(start), strict=True):
            setattr(peer, f"{name}_prior_", np.full(counts.shape, count))
            setattr(peer, f"{name}_posterior_", counts + count)
    peer.fit(CORPUS.tokens[:, None], np.diff(CORPUS.starts))
    for name, ours in zip(names, fit_hmm(CORPUS, start, estimate, count, 5), strict=True):
        np.testing.assert_allclose(ours, getattr(peer, f"{name}_"))


def expected_counts(model):
    """By a sum over all paths."""
    first, moves, emitted = counts = [np.zeros(each.shape) for each in model]
    for words in CORPUS.sequences():
        paths = np.array(list(product(range(2), repeat=len(words))))
        chances = model.start[paths[:, 0]] * model.transitions[paths[:, :-1], paths[:, 1:]].prod(axis=1)
        chances *= model.emissions[paths, words].prod(axis=1)
        for path, chance in zip(paths, chances / chances.sum(), strict=True):
            first[path[0]] += chance
            np.add.at(moves, (path[:-1], path[1:]), chance)
            np.add.at(emitted, (path, words), chance)
    return counts


def test_a_step_of_maximum_likelihood_normalises_the_expected_counts():
    start = random_hmm(2, 3, np.random.default_rng(0))
    for ours, counts in zip(fit_hmm(CORPUS, start, "ML", 0.0, 1), expected_counts(start), strict=True):
        np.testing.assert_allclose(ours, counts / counts.sum(axis=-1, keepdims=True))


def test_lda_visits_assignments_as_often_as_their_exact_posterior():
    documents, tokens, alpha, eta = np.array([0, 0, 1, 1]), np.array([0, 1, 1, 2]), 0.4, 0.2

    def counts(labels):
        return [
            np.eye(rows.max() + 1, dtype=int)[rows].T @ np.eye(2, dtype=int)[labels] for rows in (documents, tokens)
        ]

    tables = [counts(list(labels)) for labels in product(range(2), repeat=4)]
    exact = np.exp([log_evidence(shares, alpha) + log_evidence(words.T, eta) for shares, words in tables])
    labels, visits, rng = np.zeros(4, int), np.zeros(16), np.random.default_rng(0)
    state = counts(labels)
    for _ in range(10_000):
        lda._sweep(documents, tokens, labels, *state, alpha, eta, rng)
        visits[labels @ [8, 4, 2, 1]] += 1
    np.testing.assert_allclose(visits / visits.sum(), exact / exact.sum(), atol=0.02)
