"""A hidden Markov model with given probabilities, and the forward algorithm."""

from typing import NamedTuple

import numpy as np

from graphshift.bayes.symbols import Corpus
from graphshift.compiling import compiled


class HiddenMarkovModel(NamedTuple):
    start: np.ndarray  # [states]
    transitions: np.ndarray  # [states, next states]
    emissions: np.ndarray  # [states, symbols]

    def beliefs(self, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """p(z_t | w_1..t), [tokens, states], and p(w_t | w_1..t-1), [tokens]."""
        return forward(self.start, np.ascontiguousarray(self.transitions), self.emissions.T[words].copy(order="C"))

    def log_likelihoods(self, corpus: Corpus) -> np.ndarray:
        """Each sequence's log probability given its length, [sequences]."""
        with np.errstate(divide="ignore"):
            return np.array([np.log(self.beliefs(words)[1]).sum() for words in corpus.sequences()])


@compiled
def forward(start: np.ndarray, transitions: np.ndarray, evidence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """b_t ~ (b_{t-1} A) * evidence_t, each scaled to sum to 1, and the scales. `evidence` is [tokens, states]."""
    beliefs, scales = np.zeros(evidence.shape), np.zeros(len(evidence))
    states, belief = len(start), start.copy()
    for token in range(len(evidence)):
        for state in range(states):
            belief[state] *= evidence[token, state]
            scales[token] += belief[state]
        if scales[token] == 0:
            break
        for state in range(states):
            beliefs[token, state], belief[state] = belief[state] / scales[token], 0.0
        for state in range(states):
            weight = beliefs[token, state]
            if weight > 0:
                for following in range(states):
                    belief[following] += weight * transitions[state, following]
    return beliefs, scales
