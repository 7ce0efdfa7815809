"""A hidden Markov model that is not told its number of states."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from scipy.special import logsumexp
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from graphshift.bayes.checks import require_count
from graphshift.bayes.hierarchy import Concentrations, by_column, kept_sweeps, log_evidence
from graphshift.bayes.sampling import Seed, generator
from graphshift.bayes.state_chain import StateChain
from graphshift.bayes.symbols import Symbol, as_list, as_symbol, encode, make_vocabulary


class HDPHMM(BaseEstimator):
    """The infinite hidden Markov model (Beal et al., 2002; Teh et al., 2006).

        beta ~ GEM(gamma),  pi_k ~ DP(alpha, beta),  phi_k ~ Dirichlet(eta),  z_t ~ pi_{z_{t-1}},  w_t ~ phi_{z_t}

    `concentration` is alpha, `top_concentration` gamma and `symbol_prior` eta; each is inferred when None. A sequence
    is a list of symbols (strings or whole numbers), or a string of characters. Its first state has a pi of its own.

    A fit keeps `samples_`, a `HiddenMarkovModel` for each of `n_samples` sweeps in the chain's second half. The last
    sweep gives `n_states_`, and `labels_`, the states of each sequence. `trace_` maps `log_likelihood`, `n_states`
    and the three concentrations to their values after each sweep.
    """

    def __init__(
        self,
        *,
        concentration: float | None = None,
        top_concentration: float | None = None,
        symbol_prior: float | None = None,
        vocabulary: Iterable[Symbol] | None = None,
        initial_states: int = 20,
        n_sweeps: int = 1000,
        n_samples: int = 20,
        random_state: Seed = None,
    ) -> None:
        self.concentration = concentration
        self.top_concentration = top_concentration
        self.symbol_prior = symbol_prior
        self.vocabulary = vocabulary
        self.initial_states = initial_states
        self.n_sweeps = n_sweeps
        self.n_samples = n_samples
        self.random_state = random_state

    def fit(self, sequences: Any, y: None = None) -> Self:
        """Sample states for these sequences."""
        for name in ("initial_states", "n_sweeps", "n_samples"):
            require_count(name, getattr(self, name))
        concentrations, rng = Concentrations.of(self), generator(self.random_state)
        sequences = _read(sequences)
        vocabulary = make_vocabulary(sequences, self.vocabulary)
        corpus = encode(sequences, vocabulary)

        states = rng.integers(self.initial_states, size=len(corpus.tokens))
        beta = np.full(self.initial_states + 1, 1 / (self.initial_states + 1))
        chain = StateChain(corpus, len(vocabulary), concentrations, states, beta)
        kept, samples, trace = kept_sweeps(self.n_sweeps, self.n_samples), [], []
        for sweep in range(self.n_sweeps):
            chain.sweep(rng)
            _, emitted = chain.counts()
            fit = log_evidence(emitted, concentrations.symbol.value)
            trace.append({"log_likelihood": fit, "n_states": len(emitted), **concentrations.values()})
            if sweep in kept:
                samples.append(chain.mean_model())

        self.vocabulary_, self.samples_, self.trace_ = vocabulary, samples, by_column(trace)
        self.n_states_, self.labels_ = len(emitted), np.split(chain.states, corpus.starts[1:-1])
        return self

    def score_samples(self, sequences: Any) -> np.ndarray:
        """The log of each sequence's mean probability over `samples_`, [sequences]. That of an empty one is 0."""
        check_is_fitted(self)
        corpus = encode(_read(sequences), self.vocabulary_)
        scores = [sample.log_likelihoods(corpus) for sample in self.samples_]
        return logsumexp(scores, axis=0) - np.log(len(scores))

    def score(self, sequences: Any, y: None = None) -> float:
        """The mean of `score_samples`."""
        return float(self.score_samples(sequences).mean())


def _read(sequences: Any) -> list[list[Symbol]]:
    return [
        list(sequence) if isinstance(sequence, str) else [as_symbol(each) for each in as_list(sequence, "symbols")]
        for sequence in as_list(sequences, "sequences")
    ]
