"""Gibbs sampling in the Chinese restaurant franchise (Teh et al., 2006).

A document is a restaurant and a token a customer. Each table serves one topic, and all weights and topics are
integrated out. With n_kw tokens of symbol w in topic k, that topic gives w the probability
f_k(w) = (n_kw + eta) / (n_k + V eta); m_k tables serve it, of m in all.
"""

import numpy as np

from graphshift.bayes.hierarchy import Concentrations
from graphshift.bayes.sampling import draw_index
from graphshift.bayes.symbols import Corpus
from graphshift.compiling import compiled

FACTORS_PER_LOG = 8  # so many probabilities can be multiplied without underflow


class Franchise:
    """The chain's state. A document's tables are numbered from its first token's place, so numbers never clash."""

    def __init__(self, corpus: Corpus, symbols: int, concentrations: Concentrations, topics: np.ndarray) -> None:
        """Start from these topics, [tokens], with one table for each topic of a document."""
        self.corpus, self.symbols, self.concentrations = corpus, symbols, concentrations
        documents = np.repeat(np.arange(len(corpus.starts) - 1), np.diff(corpus.starts))
        pairs, tables = np.unique(documents * (topics.max() + 1) + topics, return_inverse=True)
        first_tables = np.searchsorted(pairs, documents * (topics.max() + 1))
        self.table_of = corpus.starts[documents] + tables - first_tables  # [tokens]
        self.topic_at = np.full(len(topics), -1)  # [tables], -1 where there is none
        self.topic_at[self.table_of] = topics
        self.recount()

    def sweep(self, rng: np.random.Generator) -> None:
        alpha, gamma, eta = self.concentrations
        state = (self.table_of, self.topic_at, self.counts)
        _reseat(*self.corpus, *state, alpha.value, gamma.value, eta.value, rng)
        self.recount()
        tables = int(self.tables.sum())
        alpha.resample(np.diff(self.corpus.starts), tables, rng)
        gamma.resample(tables, len(self.tables), rng)
        eta.resample_per_category(self.counts, rng)

    def recount(self) -> None:
        """Number the topics without gaps, then count m_k, [topics], and n_kw, [topics, symbols]."""
        is_open = self.topic_at >= 0
        tables = np.bincount(self.topic_at[is_open])
        self.topic_at[is_open] = (np.cumsum(tables > 0) - 1)[self.topic_at[is_open]]
        self.tables = tables[tables > 0]
        cells = self.topic_at[self.table_of] * self.symbols + self.corpus.tokens
        self.counts = np.bincount(cells, minlength=len(self.tables) * self.symbols).reshape(-1, self.symbols)


@compiled
def _reseat(
    tokens: np.ndarray,
    starts: np.ndarray,
    table_of: np.ndarray,
    topic_at: np.ndarray,
    counts: np.ndarray,
    alpha: float,
    gamma: float,
    eta: float,
    rng: np.random.Generator,
) -> None:
    """Draw each token's table, then each table's topic, one document after another."""
    # Rows: n_kw for each symbol w, then n_k, then m_k. Columns: the topics, and empty ones to grow into.
    menu = np.zeros((counts.shape[1] + 2, len(counts) + 2))
    for topic in range(len(counts)):
        for symbol in range(counts.shape[1]):
            menu[symbol, topic] = counts[topic, symbol]
            menu[-2, topic] += counts[topic, symbol]
    for topic in topic_at:
        if topic >= 0:
            menu[-1, topic] += 1
    repeats = np.zeros(counts.shape[1])
    for document in range(len(starts) - 1):
        start, end = starts[document], starts[document + 1]
        words, tables, topics = tokens[start:end], table_of[start:end], topic_at[start:end]
        tables -= start
        menu = _draw_tables(words, tables, topics, menu, alpha, gamma, eta, rng)
        menu = _draw_topics(words, tables, topics, menu, repeats, gamma, eta, rng)
        tables += start


@compiled
def _draw_tables(
    words: np.ndarray,
    table_of: np.ndarray,
    topic_at: np.ndarray,
    menu: np.ndarray,
    alpha: float,
    gamma: float,
    eta: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """p(table t) ~ n_t f_{k_t}(w), and p(a new table) ~ alpha (sum_k m_k f_k(w) + gamma / V) / (m + gamma)."""
    symbols, last = len(menu) - 2, -1
    seated = np.zeros(len(words) + 1)
    for table in table_of:
        seated[table] += 1
        last = max(last, table)
    by_table, by_topic = np.empty(len(words) + 1), np.empty(menu.shape[1])
    all_tables = menu[-1].sum()
    for token, word in enumerate(words):
        table = table_of[token]
        topic = topic_at[table]
        seated[table] -= 1
        menu[word, topic] -= 1
        menu[-2, topic] -= 1
        if seated[table] == 0:
            menu[-1, topic] -= 1
            all_tables -= 1
            topic_at[table] = -1

        for topic in range(len(by_topic)):
            by_topic[topic] = menu[-1, topic] * (menu[word, topic] + eta) / (menu[-2, topic] + symbols * eta)
        old_topics = by_topic.sum()
        free = last + 1
        for table in range(last, -1, -1):
            topic = topic_at[table]
            by_table[table] = seated[table] * (menu[word, topic] + eta) / (menu[-2, topic] + symbols * eta)
            free = table if topic < 0 else free
        by_table[free] = alpha * (old_topics + gamma / symbols) / (all_tables + gamma)
        table = draw_index(by_table[: max(last, free) + 1], rng)

        if table == free:
            if rng.random() * (old_topics + gamma / symbols) < old_topics:
                topic_at[table] = draw_index(by_topic, rng)
            else:
                menu = _with_room(menu)
                by_topic = np.empty(menu.shape[1])
                topic_at[table] = np.argmin(menu[-1])
            menu[-1, topic_at[table]] += 1
            all_tables += 1
            last = max(last, table)
        table_of[token] = table
        seated[table] += 1
        menu[word, topic_at[table]] += 1
        menu[-2, topic_at[table]] += 1
    return menu


@compiled
def _draw_topics(
    words: np.ndarray,
    table_of: np.ndarray,
    topic_at: np.ndarray,
    menu: np.ndarray,
    repeats: np.ndarray,
    gamma: float,
    eta: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """p(topic k) ~ m_k f_k(all the table's tokens), with gamma for the m_k of a new topic. `repeats` is all zero."""
    symbols = len(menu) - 2
    earlier, latest = np.empty(len(words), np.int64), np.full(len(words), -1)  # a linked list for each table
    for token, table in enumerate(table_of):
        earlier[token], latest[table] = latest[table], token
    guests = np.empty(len(words), np.int64)
    weights, logs = np.empty(menu.shape[1]), np.empty(menu.shape[1])
    # In order of their first tokens: an order by number would depend on the chain's past.
    for first, table in enumerate(table_of):
        if earlier[first] >= 0:
            continue
        size, token = 0, latest[table]
        while token >= 0:
            guests[size], size, token = words[token], size + 1, earlier[token]
            menu[guests[size - 1], topic_at[table]] -= 1
        menu[-2, topic_at[table]] -= size
        menu[-1, topic_at[table]] -= 1

        menu = _with_room(menu)
        if len(weights) < menu.shape[1]:
            weights, logs = np.empty(menu.shape[1]), np.empty(menu.shape[1])
        for topic in range(len(weights)):
            weights[topic], logs[topic] = menu[-1, topic], 0.0
        weights[np.argmin(weights)] = gamma
        for seated in range(size):
            if seated > 0 and seated % FACTORS_PER_LOG == 0:
                for topic in range(len(weights)):
                    weights[topic], logs[topic] = 1.0, logs[topic] + np.log(weights[topic])
            word = guests[seated]
            extra, all_extra = eta + repeats[word], symbols * eta + seated
            for topic in range(len(weights)):
                weights[topic] *= (menu[word, topic] + extra) / (menu[-2, topic] + all_extra)
            repeats[word] += 1
        if size > FACTORS_PER_LOG:
            largest = logs.max()
            for topic in range(len(weights)):
                weights[topic] *= np.exp(logs[topic] - largest)

        topic_at[table] = topic = draw_index(weights, rng)
        for seated in range(size):
            menu[guests[seated], topic] += 1
            repeats[guests[seated]] = 0
        menu[-2, topic] += size
        menu[-1, topic] += 1
    return menu


@compiled
def _with_room(menu: np.ndarray) -> np.ndarray:
    """The same menu, made wider if no column is empty."""
    for topic in range(menu.shape[1] - 1, -1, -1):
        if menu[-1, topic] == 0:
            return menu
    wider = np.zeros((len(menu), menu.shape[1] * 5 // 4 + 2))
    for row in range(len(menu)):
        for topic in range(menu.shape[1]):
            wider[row, topic] = menu[row, topic]
    return wider
