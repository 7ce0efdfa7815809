import re

import numpy as np
import pandas as pd
import pytest

from graphshift.bayes_comparisons import corpora
from graphshift.bayes_comparisons.compare import REGISTRY, compare, comparison_at
from graphshift.bayes_comparisons.convergence import times_to_converge
from graphshift.bayes_comparisons.index import write_index
from graphshift.bayes_comparisons.sizes import summarise_sizes
from graphshift.errors import UserError
from graphshift.study.comparison_jobs import COMPARISONS, FOLDER, INDEX, comparison_marker
from graphshift.study.records import read_record
from graphshift.tracking.entries import record_paths

TINY = {
    "mixtures": {"sizes": (1, 2), "folds": 2, "seeds": 1},
    "convergence": {"dimensions": (2,), "points": 40, "data_sets": 1, "iterations": (2, 8)},
    "topics": {"sizes": (1, 5), "sweeps": 20, "seeds": 1},
    "sequences": {"train_characters": 500, "held_out_characters": 200, "sizes": (1, 4), "sweeps": 20, "seeds": 1},
    "grammars": {"train_trees": 50, "longest_sentence": 6, "sizes": (1, 3), "sweeps": 4, "seeds": 1},
}


@pytest.fixture
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_comparison_writes_its_files_and_replaces_an_older_marker(workplace, mirror, monkeypatch):
    monkeypatch.setenv("GRAPHSHIFT_MIRROR", str(mirror))
    marker = comparison_marker("sequences")
    marker.parent.mkdir(parents=True)
    (stale := marker.with_name(".complete-0")).touch()
    with pytest.raises(UserError, match="code changed"):
        comparison_at(stale)
    compare(REGISTRY["sequences"](**TINY["sequences"]))

    assert list(marker.parent.glob(".*")) == [marker]
    assert (marker.parent / "figure.pdf").read_bytes().startswith(b"%PDF")
    assert "Hidden states" in (marker.parent / "figure.svg").read_text()
    (path,) = record_paths()
    record, scores = read_record(path), pd.read_csv(marker.parent / "scores.csv").set_index(["model", "size"])
    assert (record.status, record.params["sweeps"]) == ("finished", 20)
    assert record.metrics["HDP-HMM/test_perplexity"] == pytest.approx(scores["test_perplexity"]["HDP-HMM"].item(), 1e-5)

    splits = corpora.alice_characters(mirror, 500, 200)  # one state is the letters' frequencies
    shares = pd.Series(list("".join(splits.train))).value_counts().reindex(splits.vocabulary).fillna(1e-6)
    expected = np.log(shares / shares.sum())[list("".join(splits.test))].mean()
    assert scores["test_log_likelihood"]["ML", 1] == pytest.approx(expected, rel=1e-4)


@pytest.mark.slow
def test_the_index_links_to_every_comparisons_files(workplace, mirror, monkeypatch):
    monkeypatch.setenv("GRAPHSHIFT_MIRROR", str(mirror))
    for name in COMPARISONS:
        assert np.isfinite(list(compare(REGISTRY[name](**TINY[name])).metrics.values())).all()
    write_index()
    linked = {FOLDER / link for link in re.findall(r'(?:src|href)="(\w+/[\w.]+)"', INDEX.read_text())}
    assert linked == {file for kind in ("csv", "svg", "pdf") for file in FOLDER.glob(f"*/*.{kind}")}
    assert {file.parent.name for file in linked} == set(REGISTRY.names())


def test_a_size_is_chosen_on_validation_data():
    rows = [("LDA", 1, -3, 10), ("LDA", 2, -1, 30), ("LDA", 2, -2, 50), ("HDP", 4, -1, 7), ("HDP", 6, -9, 9)]
    scores = pd.DataFrame(rows, columns=["model", "size", "val_log_likelihood", "test"])
    assert summarise_sizes(scores, "test", ["HDP"]) == {"LDA/test": 40, "LDA/size": 2, "HDP/test": 8, "HDP/size": 5}


def test_a_method_that_stalls_below_the_best_has_not_converged():
    rows = [("urn", 1.0, -9.0), ("urn", 2.0, -9.0), ("gibbs", 3.0, -6.0), ("gibbs", 4.0, -5.1), ("gibbs", 5.0, -5.0)]
    fits = pd.DataFrame(rows, columns=["method", "cpu_seconds", "log_likelihood"]).assign(dimension=2, seed=0)
    times = times_to_converge(fits, tolerance=0.2)
    assert times[["converged", "cpu_seconds", "last_shortfall"]].to_numpy().tolist() == [[False, 2, 2], [True, 4, 0]]


def test_alice_is_the_story_alone_and_more_training_leaves_the_test_alone(mirror):
    few, many = (corpora.alice_characters(mirror, train, 8000) for train in (1000, 10**6))
    assert (few.val, few.test) == (many.val, many.test)
    text = " ".join(many.train + many.val + many.test)
    assert set(text) == set(many.vocabulary)
    assert text.count("alice was beginning to get very tired") == 1
    assert "gutenberg" not in text
