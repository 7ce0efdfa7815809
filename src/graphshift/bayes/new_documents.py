"""New documents under fixed topics, whichever model found them."""

from typing import NamedTuple

import numpy as np

from graphshift.bayes.sampling import draw_index
from graphshift.bayes.symbols import Corpus
from graphshift.compiling import compiled

PARTICLES = 500
FOLD_IN_ROUNDS = 50
FOLD_IN_TOLERANCE = 1e-3  # in tokens


class Topics(NamedTuple):
    """A document draws its shares theta ~ Dirichlet(prior), and each token z ~ theta, then w ~ probabilities[z]."""

    probabilities: np.ndarray  # [topics, symbols]
    prior: np.ndarray  # [topics]

    def shares(self, corpus: Corpus) -> np.ndarray:
        """Each document's expected theta, [documents, topics], by collapsed mean field (Asuncion et al., 2009)."""
        by_symbol = np.ascontiguousarray(self.probabilities.T)
        counts = [_fold_in(words, by_symbol, self.prior) for words in corpus.sequences()]
        weights = np.reshape(counts, (-1, len(self.prior))) + self.prior
        return weights / weights.sum(axis=1, keepdims=True)

    def log_likelihoods(self, corpus: Corpus, particles: int = PARTICLES) -> np.ndarray:
        """Each document's log p(w_1, ..., w_n), [documents], by a particle filter over its tokens' topics.

        The estimate of p is unbiased, so that of log p errs low on average. A document is its own seed, and gets the
        same score in any company.
        """
        by_symbol = np.ascontiguousarray(self.probabilities.T)
        scores = []
        for words in corpus.sequences():
            rng = np.random.default_rng(words.astype(np.uint32))
            # The model is exchangeable, and a filter does badly on sorted tokens.
            scores.append(_filter(rng.permutation(words), by_symbol, self.prior, particles, rng))
        return np.array(scores)


@compiled
def _fold_in(words: np.ndarray, by_symbol: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Iterate q(z_i = k) ~ p(w_i | k) (prior_k + sum_{j != i} q(z_j = k)). Returns sum_i q(z_i), [topics]."""
    beliefs, counts, weights = np.zeros((len(words), len(prior))), np.zeros(len(prior)), np.empty(len(prior))
    for _ in range(FOLD_IN_ROUNDS):
        moved = 0.0
        for token, word in enumerate(words):
            for topic in range(len(prior)):
                counts[topic] = max(counts[topic] - beliefs[token, topic], 0.0)
                weights[topic] = by_symbol[word, topic] * (prior[topic] + counts[topic])
            total = weights.sum()
            for topic in range(len(prior)):
                moved += abs(weights[topic] / total - beliefs[token, topic])
                beliefs[token, topic] = weights[topic] / total
                counts[topic] += beliefs[token, topic]
        if moved < FOLD_IN_TOLERANCE:
            break
    return counts


@compiled
def _filter(
    words: np.ndarray, by_symbol: np.ndarray, prior: np.ndarray, particles: int, rng: np.random.Generator
) -> float:
    """A particle is the prior plus the counts of one draw of the topics so far."""
    topics, log_likelihood = len(prior), 0.0
    current, following = np.empty((particles, topics)), np.empty((particles, topics))
    for topic in range(topics):
        current[:, topic] = prior[topic]
    predictions, weights = np.empty(particles), np.empty(topics)
    for seen, word in enumerate(words):
        for particle in range(particles):
            prediction = 0.0
            for topic in range(topics):
                prediction += current[particle, topic] * by_symbol[word, topic]
            predictions[particle] = prediction
        mean = predictions.sum() / particles
        log_likelihood += np.log(mean / (prior.sum() + seen))

        parent, reach, offset = 0, predictions[0], rng.random()  # systematic resampling
        for particle in range(particles):
            while reach < (particle + offset) * mean and parent < particles - 1:
                parent += 1
                reach += predictions[parent]
            for topic in range(topics):
                following[particle, topic] = current[parent, topic]
                weights[topic] = current[parent, topic] * by_symbol[word, topic]
            following[particle, draw_index(weights, rng)] += 1
        current, following = following, current
    return log_likelihood
