from xml.etree import ElementTree

import numpy as np
import pytest

from graphshift.errors import UserError
from graphshift.report import plotting
from graphshift.report.analyses.ablation import ablation_section
from graphshift.report.analyses.bias import bias_section
from graphshift.report.analyses.generated import generated_section
from graphshift.report.analyses.grid import grid_section
from graphshift.report.histories import MOST_POINTS, read_curves
from graphshift.report.sections.cost import cost_section
from graphshift.report.sections.explanations import explanations_section, highest_scored
from graphshift.report.sections.quoted import quoted_section
from graphshift.report.sections.scores import scores_section
from graphshift.report.sections.trials import tuning_section
from graphshift.report.units import NOTHING
from graphshift.study.records import EXPLANATIONS
from graphshift.study.tuning import with_winners
from graphshift.tensor_files import write_tensors
from tests.report.reading import results_of, texts
from tests.report.synthetic import CLASSES, cell, dataset, study, tuned_cell, write_run, write_runs, write_scores


@pytest.fixture
def figures(monkeypatch):
    """Each figure's first axes, by name, in place of its files."""
    drawn = {}
    monkeypatch.setattr(plotting, "render", lambda figure, name, *_: drawn.setdefault(name, figure.axes[0]))
    with plotting.style():
        yield drawn


def labels(artists):
    return [artist.get_text() for artist in artists]


def test_bias_comes_from_settings_and_a_missing_cell_is_a_gap(figures):
    scores = {"first": (0.9, 0.4), "second": (1 / 3, 0.8), "third": (0.5, None)}
    datasets = [dataset(name, bias=bias) for name, (bias, _) in scores.items()]
    datasets += [dataset("cor", "spmotif-cor"), dataset("tiny", scale=0.1), dataset("molecules", "molhiv")]
    whole = study([cell(data, "erm") for data in datasets], seeds=1)
    for run in whole.runs:
        if score := scores.get(run.cell.dataset.name, (0, 0.5))[1]:
            write_run(run, test=score)
    bias_section(results_of(whole))
    assert list(figures) == ["bias-like-first", "bias-spmotif-cor", "bias-like-tiny"]
    np.testing.assert_allclose(
        figures["bias-like-first"].lines[0].get_xydata(), [[1 / 3, 80], [0.5, np.nan], [0.9, 40]]
    )


def test_the_grid_places_cells_by_their_settings_and_hides_none(figures):
    data = dataset()
    cells = [cell(data, name, "cvg", nodes=n, beta_r=r) for name, n, r in (("a", 10, 0.1), ("b", 3, 1), ("c", 3, 0.1))]
    cells += [cell(data, "twin", "cvg", nodes=3, beta_r=1), cell(data, "fixed", "cvg", variational=False)]
    whole = study([*cells, cell(data, "erm")], seeds=1)
    for run, score in zip(whole.runs, (0.1, 0.2, None, 0.4, 0.5, 0.6), strict=True):
        if score:
            write_run(run, test=score)
    grid_section(results_of(whole))
    assert list(figures) == ["grid-motifs--a", "grid-motifs--twin", "grid-motifs--fixed"]
    axes = figures["grid-motifs--a"]
    assert (labels(axes.get_xticklabels()), labels(axes.get_yticklabels())) == (["0.1", "1"], ["3", "10"])
    squares = {text.get_position(): text.get_text().split() for text in axes.texts}
    assert squares == {(0, 1): ["10.00", "(n=1)"], (1, 0): ["20.00", "(n=1)"], (0, 0): ["\N{EN DASH}", "(n=0)"]}


def test_the_ablation_names_what_each_variant_lacks(figures):
    data = dataset()
    cells = [cell(data, "erm"), cell(data, "no-r", "cvg"), cell(data, "b", "cvg", variational=False, beta_r=0.0)]
    ablation_section(results_of(write_runs(study(cells, seeds=2))))
    assert labels(figures["ablation-accuracy"].get_legend().texts) == ["no-r: whole", "b: without V, R"]


def test_generated_graphs_get_edge_counts_degrees_and_drawings(figures):
    whole = study([cell(dataset(), "cvg", nodes=3, beta_g=0.0), cell(dataset(), "absent", "cvg")])
    for seed, edges in ((1, 1.0), (2, 2.0)):
        write_run(whole.cells[0].run(seed), test=0.5, generated_edges=edges)
    path = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]], np.float32)
    arrays = {"generated.1.mean": path / 2, "generated.1.examples": path[None]}
    write_tensors(whole.cells[0].run(1).folder / EXPLANATIONS, arrays, {"classes": CLASSES})
    edges, degrees = generated_section(results_of(whole)).tables
    assert edges.rows[0] == ["CVG", "without G", "3", "1.50 ± 0.71", "3", "50.00 ± 0.00 (n=2)"]
    assert "(n=0)" in edges.rows[1][-1]
    assert (degrees.title, degrees.rows) == ("Mean degrees: CVG on motifs, seed 1", [["house", "0.50", "1.00", "0.50"]])
    assert len(figures["generated-motifs--cvg"].collections[0].get_segments()) == 2


@pytest.mark.parametrize("analysis", [bias_section, grid_section, ablation_section, generated_section])
def test_an_analysis_without_its_runs_says_what_it_needs(analysis):
    unsuited = write_runs(study([cell(dataset("molecules", "molhiv"), "erm")], seeds=1))
    for whole in (unsuited, study([cell(dataset(), "cvg")])):
        section = analysis(results_of(whole))
        assert (section.charts, section.tables) == ([], [])
        assert section.paragraphs[0].startswith("There is nothing to draw")


def test_explanations_cover_the_methods_that_score_edges(figures):
    whole = write_runs(study([cell(dataset(), "erm"), cell(dataset(), "gsat")]))
    assert explanations_section(results_of(whole)).tables[0].rows == [["GSAT", "71.00 ± 1.00"]]
    assert labels(figures["explanations-motifs"].get_yticklabels()) == ["true motif", "GSAT"]
    assert explanations_section(results_of(whole.model_copy(update={"cells": whole.cells[:1]}))) is None
    (whole.runs[1].folder / EXPLANATIONS).unlink()
    with pytest.raises(UserError, match=f"{EXPLANATIONS} is missing"):
        explanations_section(results_of(whole))


def test_tied_edges_are_all_drawn():
    assert highest_scored(np.array([0.2, 0.9, 0.2, 0.1]), 2).tolist() == [True, True, True, False]


def test_tuning_lists_each_trial_and_marks_the_winner():
    whole = study([tuned_cell(dataset(), method, [0.01, 0.1]) for method in ("erm", "waiting")])
    for run, val in zip(whole.trials, (0.5, 0.7, None, 0.6), strict=False):
        write_run(run, val=val, evaluated=False, divergence=None if val else "too fast")
    section = tuning_section(results_of(with_winners(whole)))
    chosen, waiting = ([list(row.values())[:3] for row in texts(table).values()] for table in section.tables)
    assert chosen == [["1", "50.00", "0.001"], ["2 (chosen)", "70.00", "0.01"], ["3", "diverged", "0.1"]]
    assert waiting == [["1", "60.00", "0.001"], ["2", "missing", "0.01"], ["3", "missing", "0.1"]]
    assert "optimistic" in section.paragraphs[0]


def test_quoted_scores_need_the_setting_and_cover_only_the_papers_cells():
    datasets = [dataset("mine", bias=0.9), dataset("spmotif-0.5", bias=0.6), dataset("even")]
    cells = [cell(data, method, base) for data in datasets for method, base in (("cvg", "cvg"), ("cvg-no-r", "cvg"))]
    assert quoted_section(results_of(study(cells))) is None
    section = quoted_section(results_of(study(cells, quoted=True)))
    assert texts(section.tables[0]) == {"CVG": {"Method": "CVG", "mine": "65.80 ± 2.95", "even": "79.62 ± 2.24"}}
    assert section.paragraphs[0].startswith("Quoted, not measured")


def test_goods_scores_stand_beside_ours_for_its_own_splits_and_unchanged_methods():
    data = dataset("motif", "good-motif", domain="basis", shift="concept")
    splits = {"own": {"by": "source"}, "resplit": {"by": "random"}, "cut": {"by": "source", "max_train": 100}}
    datasets = [data.model_copy(update={"name": name, "split": split}) for name, split in splits.items()]
    methods = {"erm": "erm", "erm-max": "erm", "leci": "leci"}
    whole = study([cell(each, *names) for each in datasets for names in methods.items()], seeds=1, quoted=True)
    for run in whole.runs:
        write_run(run, test=0.5)
    (table,) = quoted_section(results_of(whole)).tables
    assert [row["Quoted"] for row in texts(table).values()] == ["81.31 ± 0.69", NOTHING, NOTHING]
    assert texts(table)["ERM"]["Measured here"].startswith("50.00")


def test_curves_are_thinned_and_costs_averaged_over_runs_of_unequal_length():
    whole = study([cell(dataset(), "erm")], seeds=2)
    write_run(whole.runs[0], val=0.9, epochs=500)
    write_run(whole.runs[1], val=0.2, epochs=20)
    curve = read_curves(results_of(whole))["motifs"]["erm"]
    assert (len(curve.epochs), curve.epochs[0], curve.epochs[-1]) == (MOST_POINTS, 1, 500)
    assert curve.low[0] < curve.mean[0] < curve.high[0]
    assert curve.low[-1] == curve.mean[-1] == 0.9
    cost = texts(cost_section(results_of(whole)).tables[0])["ERM"]
    assert (cost["Epochs"], cost["An epoch"], cost["A run"]) == ("260", "1.5 s", "6.5 min")


def test_names_stay_text_inside_a_figure_which_carries_its_caveat():
    names = ["$\\x$", "<b>", "_a%", "图"]
    results = results_of(write_scores(dataset("reviews", "graph-sst2"), {name: [0.5] for name in names}))
    with plotting.style():
        (chart,) = scores_section(results).charts
    shown = [element.text for element in ElementTree.fromstring(chart.svg).iterfind(".//{*}text")]
    assert set(names) <= set(shown)
    assert any("inside training texts" in text for text in shown)
