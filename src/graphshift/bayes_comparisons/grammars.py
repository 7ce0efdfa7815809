"""The HDP-PCFG's held-out likelihood on the treebank, beside finite grammars."""

from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from graphshift.bayes.charts import Forest
from graphshift.bayes.hdp_pcfg import HDPPCFG
from graphshift.bayes_comparisons.base import Comparison, Tables
from graphshift.bayes_comparisons.corpora import review_trees
from graphshift.bayes_comparisons.sizes import draw_sizes, held_out, summarise_sizes
from graphshift.datasets.building.treebank import treebank_upstream
from graphshift.report.plotting import GREY, new_figure

EQUAL_WEIGHTS = 1e12  # a top concentration so high that beta is uniform


class Grammars(Comparison):
    name = "grammars"
    title = "Finite grammars against the HDP-PCFG"
    upstream = (treebank_upstream("train", "val", "test"),)

    class Settings(Comparison.Settings):
        train_trees: int = 1000
        longest_sentence: int = 20
        least_word_count: int = 3
        sizes: tuple[int, ...] = (1, 3, 6, 12, 24)
        sweeps: int = 300
        seeds: int = 2

    settings: Settings

    def caption(self) -> str:
        settings = self.settings
        return (
            f"Above: the log probability of a test tree's brackets and words, after training on {settings.train_trees} "
            f"trees of the Stanford Sentiment Treebank, with one standard error over {settings.seeds} seeds. Sentences "
            f"have at most {settings.longest_sentence} words, and words seen fewer than {settings.least_word_count} "
            "times share one symbol. A finite grammar is sampled in the same way, with equal prior weight on its "
            f"categories. The HDP-PCFG may use {max(settings.sizes)}, and a star marks how many it does. Below: its "
            "chains, on the training trees."
        )

    def measure(self, downloads: Path) -> Tables:
        settings = self.settings
        splits = review_trees(downloads, settings.train_trees, settings.longest_sentence, settings.least_word_count)
        (_, train_words), val, test = ((part, len(Forest(part).leaves)) for part in splits[:3])
        scores, traces = [], []
        for seed in range(settings.seeds):
            shared: dict[str, Any] = {
                "vocabulary": splits.vocabulary,
                "n_sweeps": settings.sweeps,
                "random_state": seed,
            }
            for size in settings.sizes:
                finite = HDPPCFG(max_categories=size, top_concentration=EQUAL_WEIGHTS, **shared).fit(splits.train)
                scores.append(
                    {"model": "PCFG", "size": size, "seed": seed, **held_out(finite.score_samples, val, test)}
                )
            hdp = HDPPCFG(max_categories=max(settings.sizes), **shared).fit(splits.train)
            found = held_out(hdp.score_samples, val, test)
            scores.append({"model": "HDP-PCFG", "size": hdp.n_categories_, "seed": seed, **found})
            trace = hdp.trace_ | {"log_likelihood": hdp.trace_["log_likelihood"] / train_words}
            traces.append(pd.DataFrame({"seed": seed, "sweep": range(settings.sweeps), **trace}))
        return {"scores": pd.DataFrame(scores), "traces": pd.concat(traces)}

    def summarise(self, tables: Tables) -> dict[str, float]:
        return summarise_sizes(tables["scores"], "test_log_likelihood", ["HDP-PCFG"])

    def draw(self, tables: Tables) -> Figure:
        figure = new_figure(self.title, 4.8)
        above, below = figure.subplots(2, height_ratios=[3, 2])
        draw_sizes(above, tables["scores"], "test_log_likelihood", ["HDP-PCFG"])
        above.set(xlabel="Categories", ylabel="Test log likelihood a word")
        for _, trace in tables["traces"].groupby("seed"):
            below.plot(trace["sweep"], trace["log_likelihood"], color=GREY, lw=1)
        below.set(xlabel="Sweep", ylabel="Training, a word")
        below.grid(axis="y")
        return figure
