"""A probabilistic context-free grammar with given probabilities: the inside algorithm, and draws of derivations."""

from typing import NamedTuple

import numpy as np

from graphshift.bayes.charts import NO_WORD, Charts
from graphshift.bayes.sampling import draw_index
from graphshift.compiling import compiled


class Grammar(NamedTuple):
    """For each category, its rules and its emissions together sum to 1. Counts of their uses take the same form."""

    root: np.ndarray  # [categories]
    rules: np.ndarray  # [categories, left, right]
    emissions: np.ndarray  # [categories, symbols]

    def log_likelihoods(self, charts: Charts) -> np.ndarray:
        """Each tree's log probability, [trees], summed over its categories and any bracketing that is open."""
        return _log_likelihoods(charts, *self._for_inside())

    def draw_derivations(self, charts: Charts, rng: np.random.Generator) -> tuple["Grammar", float]:
        """How often each rule is used in one posterior draw for every tree, and the trees' total log probability."""
        uses = Grammar(*(np.zeros(table.shape, np.int64) for table in self))
        return uses, _derive(charts, *self._for_inside(), np.ascontiguousarray(self.rules), *uses, rng)

    def _for_inside(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        by_children = self.rules.reshape(len(self.root), -1).T
        return self.root, by_children.copy(), self.emissions.T.copy()


@compiled
def _inside(charts: Charts, tree: int, by_children: np.ndarray, by_symbol: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """I_i(z) = sum_splits sum_{l, r} p(z -> l r) I_left(l) I_right(r), as inside[i] * exp(scales[i]), for each node."""
    first, categories = charts.starts[tree], by_symbol.shape[1]
    nodes = charts.starts[tree + 1] - first
    inside, scales, pairs = np.zeros((nodes, categories)), np.zeros(nodes), np.empty(categories**2)
    for node in range(nodes):
        row, word = inside[node], charts.words[first + node]
        if word != NO_WORD:
            row += by_symbol[word]
        else:
            splits = charts.splits[charts.split_starts[first + node] : charts.split_starts[first + node + 1]]
            scales[node] = -np.inf
            for split in range(len(splits)):
                scales[node] = max(scales[node], scales[splits[split, 0]] + scales[splits[split, 1]])
            if scales[node] == -np.inf:
                continue
            pairs[:] = 0
            for split in range(len(splits)):
                left, right = splits[split, 0], splits[split, 1]
                factor = np.exp(scales[left] + scales[right] - scales[node])
                _add_outer(pairs, factor, inside[left], inside[right])
            np.dot(pairs, by_children, row)
        total = row.sum()
        scales[node] += np.log(total)
        if total > 0:
            row /= total
    return inside, scales


@compiled
def _add_outer(pairs: np.ndarray, factor: float, left: np.ndarray, right: np.ndarray) -> None:
    for first in range(len(left)):
        weight, row = factor * left[first], pairs[first * len(right) :]
        for second in range(len(right)):
            row[second] += weight * right[second]


@compiled
def _log_likelihoods(charts: Charts, root: np.ndarray, by_children: np.ndarray, by_symbol: np.ndarray) -> np.ndarray:
    scores = np.empty(len(charts.starts) - 1)
    for tree in range(len(scores)):
        inside, scales = _inside(charts, tree, by_children, by_symbol)
        scores[tree] = scales[-1] + np.log((root * inside[-1]).sum())
    return scores


@compiled
def _derive(
    charts: Charts,
    root: np.ndarray,
    by_children: np.ndarray,
    by_symbol: np.ndarray,
    rules: np.ndarray,
    root_uses: np.ndarray,
    rule_uses: np.ndarray,
    emission_uses: np.ndarray,
    rng: np.random.Generator,
) -> float:
    """From the root down: under category z, p(split, l, r) ~ p(z -> l r) I_left(l) I_right(r)."""
    categories, log_likelihood = len(root), 0.0
    weights = np.empty(categories)
    for tree in range(len(charts.starts) - 1):
        inside, scales = _inside(charts, tree, by_children, by_symbol)
        at_root = root * inside[-1]
        log_likelihood += scales[-1] + np.log(at_root.sum())
        labels = np.full(len(inside), -1)  # stays so for a constituent that this derivation does without
        labels[-1] = draw_index(at_root, rng)
        root_uses[labels[-1]] += 1
        for node in range(len(inside) - 1, -1, -1):
            label, place = labels[node], charts.starts[tree] + node
            if label < 0:
                continue
            if charts.words[place] != NO_WORD:
                emission_uses[label, charts.words[place]] += 1
                continue
            splits = charts.splits[charts.split_starts[place] : charts.split_starts[place + 1]]
            by_left = np.empty(len(splits) * categories)
            for split in range(len(splits)):
                left, right = splits[split, 0], splits[split, 1]
                factor = np.exp(scales[left] + scales[right] - scales[node])
                np.dot(rules[label], inside[right], weights)
                for category in range(categories):
                    by_left[split * categories + category] = factor * inside[left, category] * weights[category]
            split, left_label = divmod(draw_index(by_left, rng), categories)
            left, right = splits[split, 0], splits[split, 1]
            for category in range(categories):
                weights[category] = rules[label, left_label, category] * inside[right, category]
            labels[left], labels[right] = left_label, draw_index(weights, rng)
            rule_uses[label, left_label, labels[right]] += 1
    return log_likelihood
