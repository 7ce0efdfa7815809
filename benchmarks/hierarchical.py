"""The HDP mixture beside tomotopy, and the HDP-HMM beside hmmlearn.

Every model hands over its probabilities and is scored by the same code. Sizes and priors are chosen on validation
data, and a row gives the mean over seeds of the chosen one.
"""

import importlib.util
import logging
import time
from functools import partial
from itertools import product

import numpy as np

from graphshift.bayes import HDPHMM, HDPMixture
from graphshift.bayes.hierarchy import normalised
from graphshift.bayes.markov import HiddenMarkovModel
from graphshift.bayes.new_documents import Topics
from graphshift.bayes.symbols import encode
from graphshift.bayes_comparisons import sequences, topics
from graphshift.bayes_comparisons.corpora import ALICE, alice_characters, alice_passages, deal
from graphshift.bayes_comparisons.lda import fit_lda
from graphshift.datasets.building import planetoid
from graphshift.datasets.building.download import fetch
from graphshift.study.plan import DOWNLOADS

SEEDS = (0, 1, 2)
TOPIC_SWEEPS, TOPIC_COUNTS, TOPIC_PRIORS = 500, (10, 20, 40, 80, 160), (0.01, 0.05, 0.25)
CORA_PAPERS = 1000
HMM_STEPS, STATE_COUNTS, PSEUDO_COUNTS = 100, (5, 10, 20, 40, 80, 120), (0.01, 0.05, 0.25)
TRAIN_CHARACTERS, HELD_OUT_CHARACTERS = 2000, 8000


def against_tomotopy(device=None):
    if _is_missing("tomotopy"):
        return
    for upstream in (ALICE, *planetoid.UPSTREAM):
        fetch(upstream, DOWNLOADS)
    papers = [words[words > 0].tolist() for words in planetoid.read_cora(DOWNLOADS)[0].table[:CORA_PAPERS]]
    for name, splits in {"Alice": alice_passages(DOWNLOADS), "Cora": deal(papers)}.items():
        for fit in (_our_hdp, partial(_our_lda, size=2)):
            fit(splits, 0, sweeps=1)  # compiles
        by_size_and_prior = [{"size": size, "eta": eta} for size, eta in product(TOPIC_COUNTS, TOPIC_PRIORS)]
        choose = partial(_chosen, splits=splits, score=topics.score)
        rows = {
            "unigram": choose(_our_lda, [{"size": 1}]),
            "LDA, ours": choose(_our_lda, [{"size": size} for size in TOPIC_COUNTS]),
            "LDA, tomotopy": choose(_tomotopy_lda, by_size_and_prior),
            "HDP, tomotopy": choose(_tomotopy_hdp, [{"eta": eta} for eta in TOPIC_PRIORS]),
            "HDPMixture": choose(_our_hdp, [{}]),
        }
        for row in _against_best(rows, "LDA"):
            yield {"documents": name, **row}


def against_hmmlearn(device=None):
    if _is_missing("hmmlearn"):
        return
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)  # it warns of every model with more parameters than data
    fetch(ALICE, DOWNLOADS)
    splits = alice_characters(DOWNLOADS, TRAIN_CHARACTERS, HELD_OUT_CHARACTERS)
    HDPHMM(n_sweeps=1).fit(splits.train)  # compiles
    choose = partial(_chosen, splits=splits, score=sequences.score)
    rows = {
        "hmmlearn, ML": choose(_hmmlearn, [{"size": size, "pseudo_count": 1e-6} for size in STATE_COUNTS[:3]]),
        "hmmlearn, MAP": choose(
            _hmmlearn, [{"size": size, "pseudo_count": count} for size, count in product(STATE_COUNTS, PSEUDO_COUNTS)]
        ),
        "HDPHMM": choose(_our_hmm, [{}]),
    }
    yield from _against_best(rows, "hmmlearn")


def _is_missing(package):
    if is_missing := importlib.util.find_spec(package) is None:
        print(f'Skipped: {package} is not installed. Install it with: pip install -e ".[benchmark]"')
    return is_missing


def _chosen(fit, candidates, splits, score):
    """The first seed chooses among the candidates. `fit` returns what `score` takes, and its size."""

    def timed(seed, settings):
        started = time.process_time()
        model, size = fit(splits, seed, **settings)
        return {"model": model, "settings": settings, "size": size, "cpu_seconds": time.process_time() - started}

    without_test = splits._replace(test=splits.val[:1])  # scoring is dear, and only the winner needs its test score
    tried = [timed(SEEDS[0], settings) for settings in candidates]
    first = max(tried, key=lambda run: score(run["model"], without_test)["val_log_likelihood"])
    best = first["settings"]
    runs = [run | score(run["model"], splits) for run in (first, *(timed(seed, best) for seed in SEEDS[1:]))]
    perplexities, sizes, seconds = ([run[name] for run in runs] for name in ("test_perplexity", "size", "cpu_seconds"))
    return {
        "size": round(np.mean(sizes)),
        "chosen prior": ", ".join(str(best[name]) for name in ("eta", "pseudo_count") if name in best),
        "test perplexity": np.mean(perplexities),
        "sd": np.std(perplexities, ddof=1),
        "CPU s a fit": np.mean(seconds),
    }


def _against_best(rows, rival):
    best = min(row["test perplexity"] for model, row in rows.items() if model.startswith(rival))
    for model, row in rows.items():
        yield {"model": model, **row, f"against best {rival}": f"{row['test perplexity'] / best - 1:+.1%}"}


def _our_hdp(splits, seed, sweeps=TOPIC_SWEEPS):
    model = HDPMixture(vocabulary=splits.vocabulary, n_sweeps=sweeps, random_state=seed).fit(splits.train)
    return model.topics_, model.n_topics_


def _our_lda(splits, seed, size, sweeps=TOPIC_SWEEPS):
    corpus = encode(splits.train, splits.vocabulary)
    return fit_lda(corpus, len(splits.vocabulary), size, sweeps, np.random.default_rng(seed)), size


def _tomotopy_lda(splits, seed, size, eta):
    import tomotopy

    model = _trained(tomotopy.LDAModel(k=size, eta=eta, seed=seed), splits)  # it learns an alpha for each topic
    return Topics(_topic_words(model, range(size), splits), np.array(model.alpha, float)), size


def _tomotopy_hdp(splits, seed, eta):
    """Read as `HDPMixture.topics_` is: a topic weighs its tables, and one more stands for the unused ones."""
    import tomotopy

    model = _trained(tomotopy.HDPModel(initial_k=20, alpha=1, gamma=1, eta=eta, seed=seed), splits)
    live = [topic for topic in range(model.k) if model.is_live_topic(topic)]
    # It does not tell each topic's tables. Most documents give a topic one, so its documents stand in for them.
    tables = sum(np.isin(live, document.topics).astype(int) for document in model.docs)
    uniform = np.full(len(splits.vocabulary), 1 / len(splits.vocabulary))
    prior = model.alpha * normalised(np.append(tables, model.gamma))
    return Topics(np.vstack([_topic_words(model, live, splits), uniform]), prior), len(live)


def _trained(model, splits):
    for document in filter(None, splits.train):
        model.add_doc([str(word) for word in document])
    model.train(TOPIC_SWEEPS, workers=1)
    return model


def _topic_words(model, chosen, splits):
    places = {word: place for place, word in enumerate(model.used_vocabs)}
    order = [places[str(word)] for word in splits.vocabulary]
    return normalised(np.array([model.get_topic_word_dist(topic) for topic in chosen], float)[:, order])


def _our_hmm(splits, seed):
    model = HDPHMM(vocabulary=splits.vocabulary, random_state=seed).fit(splits.train)
    return model.score_samples, model.n_states_


def _hmmlearn(splits, seed, size, pseudo_count):
    from hmmlearn.hmm import CategoricalHMM

    priors = dict.fromkeys(("startprob_prior", "transmat_prior", "emissionprob_prior"), 1 + pseudo_count)
    # Its test of convergence ignores the prior, and would stop too soon.
    options = {"n_iter": HMM_STEPS, "tol": -np.inf, "implementation": "scaling", "random_state": seed}
    corpus = encode(splits.train, splits.vocabulary)
    model = CategoricalHMM(size, n_features=len(splits.vocabulary), **priors, **options)
    model.fit(corpus.tokens[:, None], np.diff(corpus.starts))
    return sequences.scorer_of(HiddenMarkovModel(model.startprob_, model.transmat_, model.emissionprob_), splits), size
