from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix

from graphshift.bayes import HDPHMM
from graphshift.bayes.markov import HiddenMarkovModel
from graphshift.bayes.state_chain import _redraw_blocks
from graphshift.bayes.symbols import encode


def over_all_paths(model, words):
    total = 0.0
    for path in map(list, product(range(len(model.start)), repeat=len(words))):
        moves = model.start[path[:1]].prod() * model.transitions[path[:-1], path[1:]].prod()
        total += moves * model.emissions[path, words].prod()
    return total


@given(st.lists(st.lists(st.integers(0, 2), max_size=5), max_size=3), st.integers(1, 3), st.integers(0, 99))
def test_the_forward_algorithm_matches_brute_force(sequences, states, seed):
    draw = np.random.default_rng(seed).dirichlet
    model = HiddenMarkovModel(draw(np.ones(states)), draw(np.ones(states), states), draw(np.ones(3), states))
    expected = [over_all_paths(model, words) for words in sequences]
    np.testing.assert_allclose(np.exp(model.log_likelihoods(encode(sequences, range(3)))), expected)


def test_a_score_is_the_mean_probability_over_samples_and_sums_to_one():
    model = HDPHMM(n_sweeps=20, n_samples=3, random_state=0).fit(["abab", "ba"])
    sequences = list(product("ab", repeat=3))
    numbered = [["ab".index(letter) for letter in sequence] for sequence in sequences]
    expected = [np.mean([over_all_paths(sample, words) for sample in model.samples_]) for words in numbered]
    np.testing.assert_allclose(np.exp(model.score_samples(sequences)), expected)
    assert (len(model.samples_), sum(expected)) == (3, pytest.approx(1))


@pytest.mark.parametrize("initial_states", [1, 20])
def test_planted_states_are_found_from_too_few_and_from_too_many(initial_states):
    rng = np.random.default_rng(0)
    transitions = 0.9 * np.roll(np.eye(4), 1, axis=1) + 0.025
    truth = HiddenMarkovModel(np.full(4, 0.25), transitions, 0.9 * np.kron(np.eye(4), [0.5, 0.5]) + 0.1 / 8)
    states = [0]
    for _ in range(1599):
        states.append(rng.choice(4, p=transitions[states[-1]]))
    train, test = np.split(np.array([rng.choice(8, p=truth.emissions[state]) for state in states]), 2)
    models = [HDPHMM(initial_states=initial_states, n_sweeps=500, random_state=seed).fit([train]) for seed in range(5)]
    for model in models:
        assert contingency_matrix(states[:800], model.labels_[0]).max(axis=0).sum() > 0.85 * 800  # none is mixed
        assert model.score([test]) == pytest.approx(truth.log_likelihoods(encode([test], range(8)))[0], rel=0.03)
    # Shattered states are pure too. One draw may hold a planted state twice over, but the typical draw must not.
    # Draws given the true parameters score 0.9, and those with each state cut in half 0.55.
    assert np.median([adjusted_rand_score(states[:800], model.labels_[0]) for model in models]) > 0.7


def test_blocks_visit_paths_as_often_as_their_posterior_among_the_states_in_use():
    rng = np.random.default_rng(0)
    rows, by_symbol = np.array([[0.6, 0.3], [0.2, 0.7], [0.3, 0.5]]), np.array([[0.85, 0.2], [0.15, 0.8]])
    tokens, paths = np.array([0, 1, 1, 0]), np.array(list(product(range(2), repeat=4)))
    exact = (
        rows[-1, paths[:, 0]] * rows[paths[:, :-1], paths[:, 1:]].prod(axis=1) * by_symbol[tokens, paths].prod(axis=1)
    )
    exact[[0, -1]] = 0  # these leave a state unused
    states, is_first, edges, visits = np.array([0, 1, 0, 1]), np.arange(5) % 4 == 0, np.array([0, 2, 4]), np.zeros(16)
    for _ in range(20_000):
        _redraw_blocks(tokens, is_first, states, edges, rows, by_symbol, 0.3, rng)
        visits[states @ [8, 4, 2, 1]] += 1
    np.testing.assert_allclose(visits / visits.sum(), exact / exact.sum(), atol=0.015)


def test_a_long_sequence_does_not_underflow():
    model = HiddenMarkovModel(np.full(2, 0.5), np.full((2, 2), 0.5), np.array([[0.2, 0.8, 0], [0.4, 0.6, 0]]))
    scores = model.log_likelihoods(encode([[0] * 5000, [0, 2, 1]], range(3)))
    np.testing.assert_allclose(scores, [5000 * np.log(0.3), -np.inf])
