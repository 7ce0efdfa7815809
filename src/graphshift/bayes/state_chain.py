"""Sampling the states of an infinite hidden Markov model, with no bound on their number.

Two moves take turns. Direct assignment (Teh et al., 2006) draws one state at a time, and can open and close states.
Neighbouring states hold each other in place, so a second move redraws whole blocks among the states in use.
"""

import numpy as np

from graphshift.bayes.hierarchy import Concentrations, draw_dirichlet, draw_tables, normalised
from graphshift.bayes.markov import HiddenMarkovModel, forward
from graphshift.bayes.sampling import draw_index
from graphshift.bayes.symbols import Corpus
from graphshift.compiling import compiled

LONGEST_BLOCK = 64  # a longer one would more often empty a state, and be refused
SLICE_CAP = 0.01  # a higher one skips more states, and mixes worse
START = -1  # the row of transitions that begins a sequence


class StateChain:
    """Each token's state, and beta, [states + 1], whose last entry is the weight of all unused states."""

    def __init__(
        self, corpus: Corpus, symbols: int, concentrations: Concentrations, states: np.ndarray, beta: np.ndarray
    ) -> None:
        self.corpus, self.symbols, self.concentrations = corpus, symbols, concentrations
        self.is_first = np.isin(np.arange(len(states) + 1), corpus.starts)  # [tokens + 1]
        self.states, self.beta = states, beta
        self._drop_unused()

    def sweep(self, rng: np.random.Generator) -> None:
        self._draw_singly(rng)
        self._draw_in_blocks(rng)
        alpha, gamma, eta = self.concentrations
        moves, emitted = self.counts()
        tables = draw_tables(moves, alpha.value * self.beta[:-1], rng).sum(axis=0)
        alpha.resample(moves.sum(axis=1), tables.sum(), rng)
        gamma.resample(tables.sum(), len(tables), rng)  # with beta integrated out, so before beta is drawn
        self.beta = draw_dirichlet(np.append(tables, gamma.value), rng)
        eta.resample_per_category(emitted, rng)

    def counts(self, spare: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """Transitions, [states + 1, states], and emissions, [states, symbols], with `spare` more states, all empty."""
        states = len(self.beta) - 1 + spare
        previous = np.where(self.is_first[:-1], states, np.roll(self.states, 1))
        moves = np.bincount(previous * states + self.states, minlength=(states + 1) * states)
        emitted = np.bincount(self.states * self.symbols + self.corpus.tokens, minlength=states * self.symbols)
        return moves.reshape(-1, states), emitted.reshape(states, -1)

    def mean_model(self) -> HiddenMarkovModel:
        """The expected probabilities given this sample. The last state stands for all the unused ones."""
        moves, emitted = self.counts(spare=1)
        rows = normalised(moves + self.concentrations.local.value * self.beta)
        return HiddenMarkovModel(rows[START], rows[:START], normalised(emitted + self.concentrations.symbol.value))

    def _draw_singly(self, rng: np.random.Generator) -> None:
        alpha, gamma, eta = (each.value for each in self.concentrations)
        done, spare = 0, 4
        while done < len(self.states):
            moves, emitted = self.counts(spare)
            self.beta = np.concatenate([self.beta[:-1], np.zeros(spare), self.beta[-1:]])
            data = (self.corpus.tokens, self.is_first, self.states, moves, emitted, self.beta)
            done = _assign(done, *data, alpha, gamma, eta, rng)
        self._drop_unused()

    def _draw_in_blocks(self, rng: np.random.Generator) -> None:
        moves, emitted = self.counts(spare=1)
        rows = draw_dirichlet(moves + self.concentrations.local.value * self.beta, rng)
        emissions = draw_dirichlet(emitted[:-1] + self.concentrations.symbol.value, rng)
        is_edge = self.is_first.copy()
        is_edge[rng.integers(LONGEST_BLOCK) :: LONGEST_BLOCK] = True
        used = np.delete(rows, -2, axis=0)[:, :-1].copy()
        data = (self.corpus.tokens, self.is_first, self.states, np.flatnonzero(is_edge))
        _redraw_blocks(*data, used, emissions.T.copy(), SLICE_CAP, rng)

    def _drop_unused(self) -> None:
        is_used = np.bincount(self.states, minlength=len(self.beta)) > 0
        self.states = (np.cumsum(is_used) - 1)[self.states]
        self.beta = np.append(self.beta[is_used], self.beta[~is_used].sum())


@compiled
def _assign(
    first: int,
    tokens: np.ndarray,
    is_first: np.ndarray,
    states: np.ndarray,
    moves: np.ndarray,
    emitted: np.ndarray,
    beta: np.ndarray,
    alpha: float,
    gamma: float,
    eta: float,
    rng: np.random.Generator,
) -> int:
    """Draw states from token `first` on, until the end or until no spare state is left. Returns where it stopped.

    Between states i and j, p(k) ~ (n_ik + alpha beta_k) (n_kj + alpha beta_j + [i = k = j]) / (n_k + alpha + [i = k])
    times k's predictive probability of the symbol. For an unused k, all counts are zero.
    """
    room, symbols = emitted.shape
    leaving, sizes, weights = moves.sum(axis=1), emitted.sum(axis=1), np.empty(room + 1)
    for token in range(first, len(tokens)):
        word, state, has_next = tokens[token], states[token], not is_first[token + 1]
        before = room if is_first[token] else states[token - 1]
        after = states[token + 1] if has_next else 0
        for step in (-1, 1):
            if step == 1:
                for k in range(room):
                    weight = (
                        (moves[before, k] + alpha * beta[k]) * (emitted[k, word] + eta) / (sizes[k] + symbols * eta)
                    )
                    if has_next:
                        onward = moves[k, after] + alpha * beta[after] + (before == k and k == after)
                        weight *= onward / (leaving[k] + alpha + (before == k))
                    weights[k] = weight
                weights[room] = alpha * beta[room] * (beta[after] if has_next else 1.0) / symbols
                states[token] = state = draw_index(weights, rng)
                if state == room:
                    states[token] = state = np.argmin(sizes)
                    beta[state] = beta[room] * (1 - rng.random() ** (1 / gamma))  # Beta(1, gamma) of what is left
                    beta[room] -= beta[state]
            moves[before, state] += step
            leaving[before] += step
            moves[state, after] += step * has_next
            leaving[state] += step * has_next
            emitted[state, word] += step
            sizes[state] += step
            if sizes[state] == 0:
                beta[room], beta[state] = beta[room] + beta[state], 0.0
        if sizes[state] == 1 and sizes.min() > 0:
            return token + 1
    return len(tokens)


@compiled
def _redraw_blocks(
    tokens: np.ndarray,
    is_first: np.ndarray,
    states: np.ndarray,
    edges: np.ndarray,
    rows: np.ndarray,
    by_symbol: np.ndarray,
    cap: float,
    rng: np.random.Generator,
) -> None:
    """Filter forward and sample backward between each two `edges`, given the states on either side.

    The proposal is the posterior confined to the states in use. One that empties a state could not be reversed and
    is refused; for every other, the Metropolis-Hastings ratio is 1.

    Each token first draws a level u ~ Uniform(0, min(p, cap)), p being its state's chance to emit it. Given u, a
    state's evidence is max(p, cap) if p > u, else 0. That is exact, and the filter skips the many zeros.
    """
    sizes, weights = np.zeros(rows.shape[1], np.int64), np.empty(rows.shape[1])
    for state in states:
        sizes[state] += 1
    for block in range(len(edges) - 1):
        start, end = edges[block], edges[block + 1]
        entry = rows[START if is_first[start] else states[start - 1]]
        evidence = np.empty((end - start, len(weights)))
        for place in range(end - start):
            chances = by_symbol[tokens[start + place]]
            level = rng.random() * min(chances[states[start + place]], cap)
            for state in range(len(weights)):
                evidence[place, state] = max(chances[state], cap) * (chances[state] > level)
        beliefs, _ = forward(entry, rows, evidence)
        proposal, proposed_sizes = np.empty(end - start, np.int64), sizes.copy()
        after = -1 if is_first[end] else states[end]
        for place in range(end - start - 1, -1, -1):
            for state in range(len(weights)):
                weights[state] = beliefs[place, state] * (rows[state, after] if after >= 0 else 1.0)
            proposal[place] = after = draw_index(weights, rng)
            proposed_sizes[states[start + place]] -= 1
            proposed_sizes[after] += 1
        if proposed_sizes.min() > 0:
            sizes = proposed_sizes
            for place, state in enumerate(proposal):
                states[start + place] = state
