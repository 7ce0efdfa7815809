"""A grammar that is not told its number of categories."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from scipy.special import logsumexp
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from graphshift.bayes.charts import Forest
from graphshift.bayes.checks import require_count
from graphshift.bayes.grammar import Grammar
from graphshift.bayes.grammar_chain import GrammarChain
from graphshift.bayes.hierarchy import Concentrations, by_column, kept_sweeps
from graphshift.bayes.sampling import Seed, generator
from graphshift.bayes.symbols import Symbol, encode, make_vocabulary


class HDPPCFG(BaseEstimator):
    """The infinite probabilistic context-free grammar (Liang et al., 2007), cut off at `max_categories`.

        beta ~ GEM(gamma),  children of z ~ DP(alpha, beta beta^T),  words of z ~ Dirichlet(eta)

    Each category also has a uniform prior on whether it branches or emits, and the root's is drawn from a
    DP(alpha, beta). `concentration` is alpha, `top_concentration` gamma and `symbol_prior` eta; each is inferred when
    None. A tree is a nested list of symbols, such as `[["the", "cat"], "sat"]`, and its categories are latent. A list
    of more than two leaves their bracketing open, at a cost cubic in its length.

    A fit keeps `samples_`, a `Grammar` for each of `n_samples` sweeps in the chain's second half. The last sweep
    gives `n_categories_`, the number in use. `trace_` maps `log_likelihood`, `n_categories` and the three
    concentrations to their values after each sweep.
    """

    def __init__(
        self,
        *,
        concentration: float | None = None,
        top_concentration: float | None = None,
        symbol_prior: float | None = None,
        vocabulary: Iterable[Symbol] | None = None,
        max_categories: int = 20,
        n_sweeps: int = 500,
        n_samples: int = 10,
        random_state: Seed = None,
    ) -> None:
        self.concentration = concentration
        self.top_concentration = top_concentration
        self.symbol_prior = symbol_prior
        self.vocabulary = vocabulary
        self.max_categories = max_categories
        self.n_sweeps = n_sweeps
        self.n_samples = n_samples
        self.random_state = random_state

    def fit(self, trees: Any, y: None = None) -> Self:
        """Sample grammars for these trees."""
        for name in ("max_categories", "n_sweeps", "n_samples"):
            require_count(name, getattr(self, name))
        concentrations, rng = Concentrations.of(self), generator(self.random_state)
        forest = Forest(trees)
        vocabulary = make_vocabulary([forest.leaves], self.vocabulary)
        charts = forest.charts(encode([forest.leaves], vocabulary).tokens)

        size = self.max_categories
        flat = Grammar(np.ones(size), np.ones((size, size, size)), np.ones((size, len(vocabulary))))
        chain = GrammarChain(concentrations, np.full(size, 1 / size), flat.draw_derivations(charts, rng)[0])
        kept, samples, trace = kept_sweeps(self.n_sweeps, self.n_samples), [], []
        for sweep in range(self.n_sweeps):
            fit = chain.sweep(charts, rng)
            in_use = int(np.count_nonzero(chain.uses.rules.sum(axis=(1, 2)) + chain.uses.emissions.sum(axis=1)))
            trace.append({"log_likelihood": fit, "n_categories": in_use, **concentrations.values()})
            if sweep in kept:
                samples.append(chain.mean_grammar())

        self.vocabulary_, self.samples_, self.trace_, self.n_categories_ = vocabulary, samples, by_column(trace), in_use
        return self

    def score_samples(self, trees: Any) -> np.ndarray:
        """The log of each tree's mean probability over `samples_`, [trees]: of its words and its given brackets."""
        check_is_fitted(self)
        forest = Forest(trees)
        charts = forest.charts(encode([forest.leaves], self.vocabulary_).tokens)
        scores = [sample.log_likelihoods(charts) for sample in self.samples_]
        return logsumexp(scores, axis=0) - np.log(len(scores))

    def score(self, trees: Any, y: None = None) -> float:
        """The mean of `score_samples`."""
        return float(self.score_samples(trees).mean())
