"""What differs between the parts of a split. This is for the report: nothing here reaches training."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import rel_entr

from graphshift.bayes.hdp_mixture import HDPMixture
from graphshift.graphs.store import GraphStore
from graphshift.scoring.labels import one_label
from graphshift.shift.descriptors import DESCRIPTORS, describe
from graphshift.shift.environments import MOST_FITTED, Environments, sample
from graphshift.shift.words import documents

UNFAMILIAR_QUANTILE = 0.01
DOCUMENTS_A_PART = 300
WORDS_A_DOCUMENT = 50  # so that large graphs do not decide the topics alone
SWEEPS = 200
WORDS_SHOWN = 3


def compare_environments(store: GraphStore, split: Mapping[str, np.ndarray]) -> dict[str, Any]:
    """The environments of `environments: inferred`, and how each part's graphs fall into them."""
    sampled = {part: ids[sample(len(ids), MOST_FITTED)] for part, ids in split.items()}
    descriptors = {part: describe(store, ids) for part, ids in sampled.items()}
    environments = Environments.of(descriptors["train"])
    found = {part: environments.assign(values) for part, values in descriptors.items()}
    densities = {part: environments.mixture.score_samples(values) for part, values in descriptors.items()}
    lowest = np.quantile(densities["train"], UNFAMILIAR_QUANTILE)
    medians = [np.median(descriptors["train"][found["train"] == e], axis=0) for e in range(environments.count)]
    return {
        "medians": [dict(zip(DESCRIPTORS, values.tolist(), strict=True)) for values in medians],
        "parts": {
            part: {
                "graphs": len(ids),
                "shares": (np.bincount(found[part], minlength=environments.count) / len(ids)).tolist(),
                "unfamiliar": float(np.mean(densities[part] < lowest - 1e-9)),  # graphs of one shape tie
                "label_explained": explained_share(one_label(store["y"][ids]), found[part], len(store.schema.classes)),
            }
            for part, ids in sampled.items()
        },
    }


def explained_share(y: np.ndarray, groups: np.ndarray, classes: int) -> float:
    """The share of the label's variance that lies between groups, from 0 to 1.

    For a number that is the correlation ratio eta^2; for one-hot classes, Goodman and Kruskal's tau.
    """
    values = np.eye(classes)[y] if classes else y[:, None].astype(np.float64)
    values = values - values.mean(axis=0)
    between = sum(np.square(values[groups == g].sum(axis=0)).sum() / np.sum(groups == g) for g in np.unique(groups))
    return float(between / np.square(values).sum()) if np.ptp(y) else 0.0


def compare_topics(store: GraphStore, split: Mapping[str, np.ndarray]) -> dict[str, Any]:
    """One model over all parts, so that a topic that training lacks is found too. Topics come largest first."""
    rng = np.random.default_rng(0)
    texts = {
        part: [rng.permutation(words)[:WORDS_A_DOCUMENT].tolist() for words in documents(store, chosen)]
        for part, ids in split.items()
        for chosen in [ids[sample(len(ids), DOCUMENTS_A_PART)]]
    }
    model = HDPMixture(n_sweeps=SWEEPS, random_state=0).fit([text for part in texts.values() for text in part])
    # By their terms in KL(topic || corpus): by probability alone, one common word would head every topic.
    terms = rel_entr(model.components_, model.weights_ @ model.components_)
    telling = np.argsort(-terms, axis=1, kind="stable")[:, :WORDS_SHOWN]
    return {
        "words": [
            {str(model.vocabulary_[word]): float(topic[word]) for word in words}
            for topic, words in zip(model.components_, telling, strict=True)
        ],
        "parts": {
            part: {"graphs": len(of_part), "shares": model.transform(of_part).mean(axis=0).tolist()}
            for part, of_part in texts.items()
        },
    }
