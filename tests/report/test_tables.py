import pytest

from graphshift.errors import UserError
from graphshift.registry import METHODS
from graphshift.report import data_files, notes
from graphshift.report.build import build_report
from graphshift.report.names import BUILT_IN, display_names
from graphshift.report.score_tables import column_table, headline_table, overview_table
from graphshift.report.sections.scores import finding
from graphshift.report.writers.markdown import markdown_text
from graphshift.scoring.metrics import METRICS, Metric, accuracy
from tests.projects import plan_with
from tests.report.reading import Page, headline_of, read_csv, results_of, texts
from tests.report.synthetic import cell, dataset, study, write_run, write_runs, write_scores

LOW, HIGH = [0.40, 0.41, 0.42], [0.60, 0.62, 0.64]


def marks(table):
    """Bold and verdict of each row's first data set."""
    return {row[0].text: (row[1].bold, row[1].verdict) for row in table.entries}


def test_a_clear_gain_is_shown_with_its_size_and_interval():
    results = results_of(write_scores(dataset(), {"erm": LOW, "new": HIGH}))
    row = texts(column_table(results.columns[0]))["new"]
    assert (row["Network"], row["Validation"], row["Test"]) == ("gin, mean", "72.00 ± 2.00", "62.00 ± 2.00")
    assert (row["95% CI"], row["Minus ERM"]) == ("[57.03, 66.97]", "+21.00 [+16.84, +25.16]")
    assert "ID test" not in row
    assert marks(overview_table(results)) == {"ERM": (False, ""), "new": (True, "better")}
    assert finding(results.columns[0]).startswith("new has the best mean, 62.00 (+21.00 against ERM), and is signif")


def test_the_direction_of_the_metric_decides_what_is_better(monkeypatch):
    monkeypatch.setitem(METRICS, "error", Metric("error", accuracy, higher_is_better=False))
    results = results_of(write_scores(dataset(metric="error"), {"erm": LOW, "new": HIGH}))
    assert marks(overview_table(results)) == {"ERM": (True, ""), "new": (False, "worse")}
    assert finding(results.columns[0]).startswith("ERM has the best mean, 0.4100")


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
    assert marks(table) == {"ERM": (False, ""), "new": (True, "better"), "told": (False, "better")}
    assert [row[1].marks for row in table.entries] == ["", "", "†"]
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
    assert "§ Another network for new: backbone gat, not gin." in overview.notes


def test_only_the_best_mean_is_bold_while_the_released_column_keeps_its_meaning():
    scores = {"erm": [0.34, 0.53], "best": [0.998, 1.0], "equal": [1.0, 0.998]}
    results = results_of(write_scores(dataset(), scores))
    assert [bold for bold, _ in marks(overview_table(results)).values()] == [False, True, True]
    assert [(row["bold"], row["best"]) for row in data_files.cell_rows(results)][:2] == [(True, False), (True, True)]


def test_an_oracle_is_marked_cell_by_cell_and_its_ensemble_with_it():
    cells = []
    for data in (dataset("made"), dataset("real")):
        members = [cell(data, "erm"), cell(data, "irm", oracle=data.name == "made")]
        cells += [*members, cell(data, "ensemble").model_copy(update={"members": members, "model": {}})]
    whole = study(cells)
    for run in whole.runs:
        write_run(run, test=LOW[run.seed] + whole.methods.index(run.cell.method) / 10)
    results = results_of(whole)
    assert [[(each.marks, each.bold) for each in row] for row in overview_table(results).entries] == [
        [("", False), ("", False), ("", False)],  # with no rival on `made`, ERM wins nothing
        [("", False), ("†", False), ("", False)],
        [("", False), ("†", False), ("", True)],
    ]
    for rows in (data_files.cell_rows(results), data_files.run_rows(results)[::3]):
        assert [row["oracle"] for row in rows] == [False, True, True, False, False, False]


def test_another_network_is_marked_with_its_difference_and_its_control():
    one, two = dataset("one"), dataset("two")
    cells = [cell(data, method) for data in (one, two) for method in ("forest", "cvg", "erm", "gsat")]
    cells += [cell(one, "ciga"), cell(one, "erm-narrow", "erm"), cell(two, "ciga")]
    for each in cells:
        is_narrow = each.dataset is one and each.method in ("ciga", "erm-narrow")
        each.model = {} if each.method == "forest" else each.model | {"width": 32 if is_narrow else 64}
    results = results_of(study(cells, seeds=1))
    table = overview_table(results)
    marked = [(row[0].text, place) for row in table.entries for place, entry in enumerate(row) if entry.marks == "§"]
    assert marked == [("CIGA", 1), ("ERM (narrow)", 1)]
    assert table.notes[-1] == (
        "§ Another network for CIGA, ERM (narrow) on one: width 32, not 64. "
        "ERM on that network is the row ERM (narrow)."
    )
    assert [row["other_network"] for row in data_files.cell_rows(results)][3:5] == ["", "width=32"]


def test_a_method_that_ignores_a_setting_of_the_network_is_not_said_to_use_it():
    results = results_of(plan_with({"studies/tiny/methods": ["erm", "gib"]}).study)
    assert "§ Another network for GIB: readout sum, not mean." in overview_table(results).notes
    assert [(row["readout"], row["model.readout"]) for row in data_files.run_rows(results)][1] == ("sum", "sum")


def test_a_low_validation_score_is_flagged_in_every_format():
    vals = {"accuracy": (0.8, 0.7, 0.69), "rmse": (2.0, 2.5, 2.6)}
    whole = study([cell(dataset(name, metric=name), method) for name in vals for method in ("erm", "near", "far")], 1)
    for run, val in zip(whole.runs, (*vals["accuracy"], *vals["rmse"]), strict=True):
        write_run(run, test=0.5, val=val)
    folder = build_report(whole)
    assert [row["low_validation"] for row in read_csv(folder / "cells.csv")] == ["False", "False", "True"] * 2
    assert data_files.summary(results_of(whole))["rmse/far/low_validation"] == 1
    markdown, latex = ((folder / name).read_text(encoding="utf-8") for name in ("table.md", "table.tex"))
    for text in (markdown, latex):
        assert [line.count("!") for line in text.splitlines() if "(n=1)" in line] == [0, 0, 2]
    page = Page(folder / "report.html").text
    assert "50.00 (n=1)!" in page
    for text in (markdown, latex.replace("\\%", "%"), page):
        assert "! The validation score is over 10 points below that of ERM." in text
        assert "! The validation error is over 25% above that of ERM." in text


def test_methods_have_names_for_people_that_never_collide():
    assert sorted(BUILT_IN) == METHODS.names()
    bases = {"vrex": "vrex", "vrex-oracle": "vrex", "recipe": "erm", "mine": "mine", "mine-b": "mine", "raw": "raw"}
    cells = [cell(dataset(), method, base) for method, base in (bases | {"erm": "erm", "ERM": "cvg"}).items()]
    names = display_names(study(cells, names={"mine": "My net"}))
    assert list(names.values()) == ["V-REx", "V-REx (oracle)", "recipe", "My net", "My net (b)", "raw", "erm", "ERM"]
    with pytest.raises(UserError, match=r"report\.names: 'cgv' is not among the methods"):
        plan_with({"studies/tiny/report": {"names": {"cgv": "Ours"}}})
