"""Topics of documents, without being told how many."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from graphshift.bayes.checks import BadInput, require_count
from graphshift.bayes.franchise import Franchise
from graphshift.bayes.hierarchy import Concentrations, by_column, log_evidence, normalised
from graphshift.bayes.new_documents import Topics
from graphshift.bayes.sampling import Seed, generator
from graphshift.bayes.symbols import Symbol, as_list, as_symbol, encode, make_vocabulary


class HDPMixture(TransformerMixin, BaseEstimator):
    """The hierarchical Dirichlet process mixture (Teh et al., 2006), sampled in the Chinese restaurant franchise.

        G_0 ~ DP(gamma, Dirichlet(eta)),  G_j ~ DP(alpha, G_0),  phi_ji ~ G_j,  w_ji ~ Categorical(phi_ji)

    `concentration` is alpha, `top_concentration` gamma and `symbol_prior` eta; each is inferred when None.
    Documents are lists of symbols (strings or whole numbers), or the rows of a sparse matrix of counts.

    A fit keeps the last sweep's state, with the largest topic first: `components_`, [n_topics_, symbols], holds each
    topic's probabilities over `vocabulary_`, and `weights_`, [n_topics_], its share of the tokens. `trace_` maps
    `log_likelihood`, `n_topics` and the three concentrations to their values after each sweep.
    """

    def __init__(
        self,
        *,
        concentration: float | None = None,
        top_concentration: float | None = None,
        symbol_prior: float | None = None,
        vocabulary: Iterable[Symbol] | None = None,
        initial_topics: int = 20,
        n_sweeps: int = 500,
        random_state: Seed = None,
    ) -> None:
        self.concentration = concentration
        self.top_concentration = top_concentration
        self.symbol_prior = symbol_prior
        self.vocabulary = vocabulary
        self.initial_topics = initial_topics
        self.n_sweeps = n_sweeps
        self.random_state = random_state

    def fit(self, documents: Any, y: None = None) -> Self:
        """Sample topics for these documents."""
        require_count("initial_topics", self.initial_topics)
        require_count("n_sweeps", self.n_sweeps)
        concentrations, rng = Concentrations.of(self), generator(self.random_state)
        columns = range(documents.shape[1]) if sparse.issparse(documents) else None
        documents = _read(documents)
        vocabulary = make_vocabulary(documents, columns if self.vocabulary is None else self.vocabulary)
        corpus = encode(documents, vocabulary)

        topics = rng.integers(self.initial_topics, size=len(corpus.tokens))
        chain, trace = Franchise(corpus, len(vocabulary), concentrations, topics), []
        for _ in range(self.n_sweeps):
            chain.sweep(rng)
            fit = log_evidence(chain.counts, concentrations.symbol.value)
            trace.append({"log_likelihood": fit, "n_topics": len(chain.tables), **concentrations.values()})

        order = np.argsort(-chain.counts.sum(axis=1), kind="stable")
        alpha, gamma, eta = (each.value for each in concentrations)
        self.vocabulary_, self.n_topics_, self.trace_ = vocabulary, len(order), by_column(trace)
        self.components_ = normalised(chain.counts[order] + eta)
        self.weights_ = normalised(chain.counts[order].sum(axis=1))
        # One more row stands for all the topics that no token has yet. Their mean is uniform.
        self.topics_ = Topics(
            np.vstack([self.components_, np.full(len(vocabulary), 1 / len(vocabulary))]),
            alpha * normalised(np.append(chain.tables[order], gamma)),
        )
        return self

    def transform(self, documents: Any) -> np.ndarray:
        """Each document's shares of the topics, [documents, n_topics_]. Unseen symbols are ignored."""
        check_is_fitted(self)
        corpus = encode(_read(documents), self.vocabulary_, skip_unseen=True)
        return Topics(self.components_, self.topics_.prior[:-1]).shares(corpus)

    def score_samples(self, documents: Any) -> np.ndarray:
        """Each document's estimated log probability, [documents], given its length. That of an empty one is 0."""
        check_is_fitted(self)
        return self.topics_.log_likelihoods(encode(_read(documents), self.vocabulary_))

    def score(self, documents: Any, y: None = None) -> float:
        """The mean of `score_samples`."""
        return float(self.score_samples(documents).mean())


def _read(documents: Any) -> list[list[Symbol]]:
    if sparse.issparse(documents):
        counts = sparse.csr_array(documents, dtype=float)
        if not np.all(np.isfinite(counts.data) & (counts.data >= 0) & (counts.data == counts.data.round())):
            raise BadInput("A matrix of documents must hold counts: whole numbers, none negative. Do not scale it.")
        repeats = counts.data.astype(np.int64)
        rows = map(slice, counts.indptr, counts.indptr[1:])
        return [np.repeat(counts.indices[row], repeats[row]).tolist() for row in rows]
    if getattr(documents, "ndim", 1) == 2:
        raise BadInput(
            "A dense table could hold counts or symbols. "
            "Pass `scipy.sparse.csr_array(table)` for counts, or a list of lists for symbols."
        )
    documents = as_list(documents, "documents")
    if texts := [document for document in documents if isinstance(document, str)]:
        raise BadInput(f"A document is a list of symbols, not the string {texts[0]!r:.60}. Split it into words.")
    return [[as_symbol(symbol) for symbol in as_list(document, "symbols")] for document in documents]
