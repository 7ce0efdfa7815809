"""LDA at each number of topics against the HDP mixture, after Teh et al. (2006)."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from graphshift.bayes.hdp_mixture import HDPMixture
from graphshift.bayes.new_documents import Topics
from graphshift.bayes.symbols import encode
from graphshift.bayes_comparisons.base import Comparison, Tables
from graphshift.bayes_comparisons.corpora import ALICE, Splits, alice_passages
from graphshift.bayes_comparisons.lda import fit_lda
from graphshift.bayes_comparisons.sizes import draw_sizes, held_out, summarise_sizes
from graphshift.report.plotting import GREY, new_figure


class TopicModels(Comparison):
    name = "topics"
    title = "LDA against the HDP mixture"
    upstream = (ALICE,)

    class Settings(Comparison.Settings):
        sizes: tuple[int, ...] = (1, 5, 10, 20, 40, 80, 160)
        sweeps: int = 600
        seeds: int = 3

    settings: Settings

    def caption(self) -> str:
        return (
            "Above: the perplexity of test passages of Alice's Adventures in Wonderland, with one standard error over "
            f"{self.settings.seeds} seeds. Both models are sampled for {self.settings.sweeps} sweeps, infer their "
            "priors, and are scored by one particle filter. A star marks the HDP's mean number of topics. Below: that "
            "number over the second half of its chains."
        )

    def measure(self, downloads: Path) -> Tables:
        splits, scores, traces = alice_passages(downloads), [], []
        for seed in range(self.settings.seeds):
            hdp = HDPMixture(vocabulary=splits.vocabulary, n_sweeps=self.settings.sweeps, random_state=seed)
            hdp.fit(splits.train)
            traces.append(pd.DataFrame({"seed": seed, "sweep": range(hdp.n_sweeps), **hdp.trace_}))
            for model, size, topics in [*self._finite(splits, seed), ("HDP", hdp.n_topics_, hdp.topics_)]:
                scores.append({"model": model, "size": size, "seed": seed, **score(topics, splits)})
        return {"scores": pd.DataFrame(scores), "traces": pd.concat(traces)}

    def _finite(self, splits: Splits, seed: int) -> Iterator[tuple[str, int, Topics]]:
        corpus, rng = encode(splits.train, splits.vocabulary), np.random.default_rng(seed)
        for size in self.settings.sizes:
            yield "LDA", size, fit_lda(corpus, len(splits.vocabulary), size, self.settings.sweeps, rng)

    def summarise(self, tables: Tables) -> dict[str, float]:
        return summarise_sizes(tables["scores"], "test_perplexity", ["HDP"])

    def draw(self, tables: Tables) -> Figure:
        figure = new_figure(self.title, 4.6)
        above, below = figure.subplots(2, height_ratios=[2, 1])
        draw_sizes(above, tables["scores"], "test_perplexity", ["HDP"])
        above.set(xlabel="Topics", ylabel="Test perplexity")
        counts = tables["traces"]["n_topics"][tables["traces"]["sweep"] >= self.settings.sweeps // 2]
        below.hist(counts, np.arange(counts.min() - 0.5, counts.max() + 3, 3), color=GREY)
        below.set(xlabel="The HDP's topics", ylabel="Sweeps")
        return figure


def score(topics: Topics, splits: Splits) -> dict[str, float]:
    val, test = (encode(part, splits.vocabulary) for part in (splits.val, splits.test))
    return held_out(topics.log_likelihoods, (val, len(val.tokens)), (test, len(test.tokens)))
