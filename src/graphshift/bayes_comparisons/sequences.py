"""Finite hidden Markov models against the HDP-HMM on the characters of Alice, after Teh et al. (2006)."""

from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from graphshift.bayes.hdp_hmm import HDPHMM
from graphshift.bayes.markov import HiddenMarkovModel
from graphshift.bayes.symbols import encode
from graphshift.bayes_comparisons.base import Comparison, Tables
from graphshift.bayes_comparisons.baum_welch import Estimate, fit_hmm, random_hmm
from graphshift.bayes_comparisons.corpora import ALICE, Splits, alice_characters
from graphshift.bayes_comparisons.sizes import draw_sizes, held_out, summarise_sizes
from graphshift.report.plotting import new_figure

# Maximum likelihood has just enough to keep an unseen pair of characters from being impossible.
PSEUDO_COUNTS: dict[Estimate, tuple[float, ...]] = {"ML": (1e-6,), "MAP": (0.01, 0.05, 0.25), "VB": (0.01, 0.05, 0.25)}
INFERRED = ("HDP-HMM", "one sample")


class Sequences(Comparison):
    name = "sequences"
    title = "Finite HMMs against the HDP-HMM"
    upstream = (ALICE,)

    class Settings(Comparison.Settings):
        train_characters: int = 2000
        held_out_characters: int = 8000
        sizes: tuple[int, ...] = (1, 5, 10, 20, 40, 80)
        steps: int = 100
        sweeps: int = 1000
        seeds: int = 3

    settings: Settings

    def caption(self) -> str:
        settings = self.settings
        return (
            "The perplexity of a character in test sentences of Alice's Adventures in Wonderland, after training on "
            f"about {settings.train_characters} characters, with one standard error over {settings.seeds} seeds. "
            "Finite models are fitted by maximum likelihood (ML), with pseudo-counts (MAP), or by variational Bayes "
            "(VB); the last two choose their prior on validation sentences. The HDP-HMM averages over its samples, "
            "of which the last is dotted, and a star marks its mean number of states. The plot ends at 27, the "
            "perplexity of a blind guess."
        )

    def measure(self, downloads: Path) -> Tables:
        splits = alice_characters(downloads, self.settings.train_characters, self.settings.held_out_characters)
        scores: list[dict[str, Any]] = []
        traces = []
        for seed in range(self.settings.seeds):
            scores += self._finite(splits, seed)
            hdp = HDPHMM(vocabulary=splits.vocabulary, n_sweeps=self.settings.sweeps, random_state=seed)
            hdp.fit(splits.train)
            traces.append(pd.DataFrame({"seed": seed, "sweep": range(hdp.n_sweeps), **hdp.trace_}))
            for model, scorer in zip(INFERRED, (hdp.score_samples, scorer_of(hdp.samples_[-1], splits)), strict=True):
                scores.append({"model": model, "size": hdp.n_states_, "seed": seed, **score(scorer, splits)})
        return {"scores": pd.DataFrame(scores), "traces": pd.concat(traces)}

    def _finite(self, splits: Splits, seed: int) -> Iterator[dict[str, Any]]:
        corpus = encode(splits.train, splits.vocabulary)
        for estimate, size in product(PSEUDO_COUNTS, self.settings.sizes):
            start, tried = random_hmm(size, len(splits.vocabulary), np.random.default_rng(seed)), []
            for pseudo_count in PSEUDO_COUNTS[estimate]:
                model = fit_hmm(corpus, start, estimate, pseudo_count, self.settings.steps)
                tried.append({**score(scorer_of(model, splits), splits), "pseudo_count": pseudo_count})
            best = max(tried, key=lambda row: row["val_log_likelihood"])
            yield {"model": estimate, "size": size, "seed": seed, **best}

    def summarise(self, tables: Tables) -> dict[str, float]:
        return summarise_sizes(tables["scores"], "test_perplexity", INFERRED)

    def draw(self, tables: Tables) -> Figure:
        figure = new_figure(self.title, 3.8)
        axes = figure.subplots()
        draw_sizes(axes, tables["scores"], "test_perplexity", INFERRED)
        axes.set(xlabel="Hidden states", ylabel="Test perplexity")
        axes.set_ylim(0.9 * tables["scores"]["test_perplexity"].min(), 27)
        return figure


def scorer_of(model: HiddenMarkovModel, splits: Splits) -> Callable[[list[str]], np.ndarray]:
    return lambda sentences: model.log_likelihoods(encode(sentences, splits.vocabulary))


def score(scorer: Callable[[list[str]], np.ndarray], splits: Splits) -> dict[str, float]:
    val, test = ((part, sum(map(len, part))) for part in (splits.val, splits.test))
    return held_out(scorer, val, test)
