"""Finite hidden Markov models by expectation maximisation: the HDP-HMM's rivals."""

from typing import Literal

import numpy as np
from scipy.special import digamma

from graphshift.bayes.hierarchy import normalised
from graphshift.bayes.markov import HiddenMarkovModel, forward
from graphshift.bayes.symbols import Corpus
from graphshift.compiling import compiled

Estimate = Literal["ML", "MAP", "VB"]


def random_hmm(states: int, symbols: int, rng: np.random.Generator) -> HiddenMarkovModel:
    rows = rng.dirichlet(np.ones(states), states + 1)
    return HiddenMarkovModel(rows[0], rows[1:], rng.dirichlet(np.ones(symbols), states))


def fit_hmm(
    corpus: Corpus, model: HiddenMarkovModel, estimate: Estimate, pseudo_count: float, steps: int
) -> HiddenMarkovModel:
    """From expected counts n and the pseudo-count c, a step takes n + c, normalised, for "ML" and "MAP".

    "VB" takes exp E[log p] under Dirichlet(n + c) (MacKay, 1997), and returns that posterior's mean.
    """
    for _ in range(steps):
        counts = _expected_counts(*corpus, model.start, model.transitions, model.emissions.T.copy())
        shapes = [each + pseudo_count for each in counts]
        if estimate == "VB":
            model = HiddenMarkovModel(
                *(np.exp(digamma(each) - digamma(each.sum(-1, keepdims=True))) for each in shapes)
            )
        else:
            model = HiddenMarkovModel(*map(normalised, shapes))
    return HiddenMarkovModel(*map(normalised, shapes))


@compiled
def _expected_counts(
    tokens: np.ndarray, starts: np.ndarray, start: np.ndarray, transitions: np.ndarray, by_symbol: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Of first states, transitions and emissions, by the scaled forward-backward algorithm."""
    first, pairs, emitted = np.zeros(len(start)), np.zeros(transitions.shape), np.zeros(by_symbol.shape)
    for sequence in range(len(starts) - 1):
        words = tokens[starts[sequence] : starts[sequence + 1]]
        beliefs, scales = forward(start, transitions, by_symbol[words])
        future, ahead = np.ones(len(start)), np.empty(beliefs.shape)
        for token in range(len(words) - 1, -1, -1):
            for state in range(len(start)):
                posterior = beliefs[token, state] * future[state]
                emitted[words[token], state] += posterior
                first[state] += posterior * (token == 0)
                ahead[token, state] = future[state] * by_symbol[words[token], state] / scales[token]
            np.dot(transitions, ahead[token], future)
        if len(words) > 1:
            pairs += beliefs[:-1].T @ ahead[1:]
    return first, pairs * transitions, emitted.T.copy()
