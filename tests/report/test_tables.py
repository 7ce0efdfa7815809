import pytest

from graphshift.report import data_files, notes
from graphshift.report.score_tables import column_table, headline_table, overview_table
from graphshift.report.sections.scores import finding
from graphshift.report.writers.markdown import markdown_text
from graphshift.scoring.metrics import METRICS, Metric, accuracy
from tests.report.reading import headline_of, results_of, texts
from tests.report.synthetic import cell, dataset, study, write_run, write_runs, write_scores

LOW, HIGH = [0.40, 0.41, 0.42], [0.60, 0.62, 0.64]


def marks(table):
    """Bold and verdict of each row's first data set."""
    return {row[0].text: (row[1].bold, row[1].verdict) for row in table.entries}


def test_a_clear_gain_is_shown_with_its_size_and_interval():
    results = results_of(write_scores(dataset(), {"erm": LOW, "new": HIGH}))
    row = texts(column_table(results.columns[0]))["new"]
    assert (row["Network"], row["Validation"], row["Test"]) == ("gin, mean", "72.00 ± 2.00", "62.00 ± 2.00")
    assert (row["95% CI"], row["Minus erm"]) == ("[57.03, 66.97]", "+21.00 [+16.84, +25.16]")
    assert "ID test" not in row
    assert marks(overview_table(results)) == {"erm": (False, ""), "new": (True, "better")}
    assert finding(results.columns[0]).startswith("new has the best mean, 62.00 (+21.00 against erm), and is signif")


def test_the_direction_of_the_metric_decides_what_is_better(monkeypatch):
    monkeypatch.setitem(METRICS, "error", Metric("error", accuracy, higher_is_better=False))
    results = results_of(write_scores(dataset(metric="error"), {"erm": LOW, "new": HIGH}))
    assert marks(overview_table(results)) == {"erm": (True, ""), "new": (False, "worse")}
    assert finding(results.columns[0]).startswith("erm has the best mean, 0.4100")


def test_one_seed_claims_nothing():
    whole = write_scores(dataset(), {"erm": [0.4], "new": [0.9]})
    text = markdown_text(*headline_of(whole))
    assert "90.00 (n=1)" in text
    assert [sign for sign in ("±", "**", "▲", "Holm") if sign in text] == []
    assert "too few seeds" in finding(results_of(whole).columns[0])


def test_troubled_runs_are_named_and_counted():
    whole = write_scores(dataset(), {"erm": LOW, "new": [0.6, None, None], "absent": [None] * 3})
    write_run(whole.cells[0].run(0), test=0.4, provenance={"gpu_unusable": True})
    write_run(whole.cells[0].run(1), divergence="the loss term 'risk' was not finite")
    write_run(whole.cells[1].run(2), evaluated=False)
    text = markdown_text(*headline_of(whole))
    for expected in (
        "Incomplete: 5 of 9 runs missing",
        "41.00 ± 1.41 (n=2)",
        "(n=0)",
        "motifs erm seed 0: ran on the CPU",
        "motifs erm seed 1: diverged (the loss term 'risk' was not finite)",
        "motifs new seed 1: missing (not trained)",
        "motifs new seed 2: missing (not evaluated)",
        "motifs absent seeds 0, 1, 2: missing",
    ):
        assert expected in text


def test_an_oracle_is_marked_and_tested_but_cannot_win():
    whole = write_scores(dataset(), {"erm": LOW, "new": HIGH, "told": [0.90, 0.91, 0.92]})
    whole.cells[2].uses_oracle = True
    table = overview_table(results_of(whole))
    assert marks(table) == {"erm": (False, ""), "new": (True, "better"), "told †": (False, "better")}
    assert any(note.startswith("† Oracle") for note in table.notes)


def test_mean_rank_leaves_out_a_column_with_a_gap():
    scores = {"x": (0.1, 0.2, 0.3), "y": (0.3, 0.3, 0.1), "gap": (0.9, 0.1, None)}
    whole = study([cell(dataset(name), method) for name in scores for method in "abc"], seeds=1)
    for run, score in zip(whole.runs, [score for column in scores.values() for score in column], strict=True):
        if score:
            write_run(run, test=score)
    results = results_of(whole)
    assert [row["Mean rank"] for row in texts(overview_table(results)).values()] == ["2.25", "1.75", "2.00"]
    assert any("over the 2 data sets" in note for note in overview_table(results).notes)
    assert data_files.summary(results)["mean_rank/b"] == 1.75


def test_a_narrowed_study_says_so_and_replaces_a_reference_that_it_lacks():
    whole = write_scores(dataset(), {"erm": LOW, "new": HIGH}, reference="new")
    assert data_files.summary(results_of(whole))["motifs/erm/difference"] == pytest.approx(-0.21)
    assert notes.warnings(results_of(whole)) == []
    narrowed = whole.model_copy(update={"cells": whole.cells[:1], "narrowed_to": {"methods": ["erm"]}})
    first, second = notes.warnings(results_of(narrowed))
    assert first.startswith("Narrowed to methods erm.")
    assert "new, was left out" in second


def test_the_sst2_caveat_follows_the_source_and_another_backbone_is_noted():
    reviews, motifs = dataset("reviews", "graph-sst2"), dataset("graph-sst2", "spmotif")
    cells = [each for data in (reviews, motifs) for each in (cell(data, "erm"), cell(data, "new", backbone="gat"))]
    results = results_of(write_runs(study(cells, seeds=1)))
    overview = headline_table(results)
    assert overview.header[1:3] == ["reviews ‡", "graph-sst2"]
    tables = [overview, *map(column_table, results.columns)]
    assert ["word for word" in " ".join(table.notes) for table in tables] == [True, True, False]
    assert "On another network than erm: new (backbone gat)." in overview.notes
