"""Latent Dirichlet allocation by collapsed Gibbs sampling (Griffiths and Steyvers, 2004): the HDP's finite rival."""

import numpy as np

from graphshift.bayes.hierarchy import SYMBOL_PRIOR, Concentration, normalised
from graphshift.bayes.new_documents import Topics
from graphshift.bayes.sampling import draw_index
from graphshift.bayes.symbols import Corpus
from graphshift.compiling import compiled


def fit_lda(corpus: Corpus, symbols: int, topics: int, sweeps: int, rng: np.random.Generator) -> Topics:
    """The last sweep's topics. Both symmetric priors are inferred, as the HDP infers its own."""
    documents = np.repeat(np.arange(len(corpus.starts) - 1), np.diff(corpus.starts))
    labels = rng.integers(topics, size=len(documents))
    by_document, by_symbol = np.zeros((len(corpus.starts) - 1, topics), np.int64), np.zeros((symbols, topics), np.int64)
    np.add.at(by_document, (documents, labels), 1)
    np.add.at(by_symbol, (corpus.tokens, labels), 1)
    alpha, eta = Concentration(1 / topics, SYMBOL_PRIOR), Concentration(0.1, SYMBOL_PRIOR)
    for _ in range(sweeps):
        _sweep(documents, corpus.tokens, labels, by_document, by_symbol, alpha.value, eta.value, rng)
        alpha.resample_per_category(by_document, rng)
        eta.resample_per_category(by_symbol.T, rng)
    return Topics(normalised(by_symbol.T + eta.value), np.full(topics, alpha.value))


@compiled
def _sweep(
    documents: np.ndarray,
    tokens: np.ndarray,
    labels: np.ndarray,
    by_document: np.ndarray,
    by_symbol: np.ndarray,
    alpha: float,
    eta: float,
    rng: np.random.Generator,
) -> None:
    """p(z = k) ~ (n_jk + alpha) (n_kw + eta) / (n_k + V eta)."""
    sizes, weights, all_eta = by_symbol.sum(axis=0), np.empty(by_symbol.shape[1]), len(by_symbol) * eta
    for token in range(len(tokens)):
        document, word, label = documents[token], tokens[token], labels[token]
        by_document[document, label] -= 1
        by_symbol[word, label] -= 1
        sizes[label] -= 1
        for k in range(len(weights)):
            weights[k] = (by_document[document, k] + alpha) * (by_symbol[word, k] + eta) / (sizes[k] + all_eta)
        labels[token] = label = draw_index(weights, rng)
        by_document[document, label] += 1
        by_symbol[word, label] += 1
        sizes[label] += 1
