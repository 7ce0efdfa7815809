"""The results pages hold the scores of the runs that are kept beside them."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.projects import ROOT

RESULTS = ROOT / "docs/results"
PAGE = "".join(page.read_text(encoding="utf-8") for page in [ROOT / "docs/results.md", *sorted(RESULTS.glob("*.md"))])
UNWRAPPED = " ".join(PAGE.split())
SCORES = {"Test": "test", "Validation": "val"}


def tables_of(file, titles=SCORES):
    """The cells between the link to this file and the next such link: by title, then by method and data set."""
    (text,) = re.findall(rf"\[runs\]\({re.escape(file.name)}\)(.*?)(?=\[runs\]|\Z)", PAGE, re.DOTALL)
    tables = {}
    for table in re.findall(rf"^\| (?:{'|'.join(titles)}) \|.*\n(?:\|.*\n)+", text, re.MULTILINE):
        (score, *datasets), _, *rows = ([c.strip(" `") for c in line.split("|")[1:-1]] for line in table.splitlines())
        cells = {(row[0], name): cell for row in rows for name, cell in zip(datasets, row[1:], strict=True) if cell}
        assert not cells.keys() & tables.setdefault(score, {}).keys()
        tables[score] |= cells
    return tables


def written(cell, score):
    scale, digits = (1, 2) if set(cell.metric) == {"rmse"} else (100, 1)
    return f"{scale * cell[score].mean():.{digits}f} ± {scale * cell[score].std():.{digits}f}"


@pytest.mark.parametrize("file", sorted(RESULTS.glob("*.csv")), ids=lambda file: file.stem)
def test_a_table_shows_every_cell_of_its_runs(file):
    runs, tables = pd.read_csv(file), tables_of(file)
    assert tables
    for score, cells in tables.items():
        shown = {key: cell.strip(" ▲▼!") for key, cell in cells.items()}
        assert shown == {key: written(cell, SCORES[score]) for key, cell in runs.groupby(["method", "dataset"])}


def lead(runs, score, first, second, scale=1):
    """With Welch's 95% interval over seeds."""
    a, b = (scale * runs.loc[runs.method == method, score] for method in (first, second))
    low, high = stats.ttest_ind(a, b, equal_var=False).confidence_interval()
    return f"{a.mean() - b.mean():+.2f} [{low:+.2f}, {high:+.2f}]"


def test_the_generated_graphs_have_the_edges_and_degrees_of_their_runs():
    runs, degrees = (pd.read_csv(RESULTS / name) for name in ("generated.csv", "generated/degrees.csv"))
    for nodes, whole, stem in ((5, "cvg", "cvg"), (10, "cvg-n10-r1", "cvg-n10")):
        added = [lead(runs, "generated_edges", whole, f"{stem}-no-{term}") for term in "gr"]
        assert f"| {nodes} | {runs[runs.method == whole].generated_edges.mean():.2f} | {' | '.join(added)} |" in PAGE
    own = degrees[degrees.method == "cvg"]
    for name, rows in own[own.seed == 0].groupby("class"):
        assert f"| {name} | {' | '.join(f'{degree:.2f}' for degree in rows.degree)} |" in PAGE
    gaps = own.groupby(["seed", "node"]).degree.agg(np.ptp).groupby("seed").max()
    low, high = stats.ttest_1samp(gaps, 0).confidence_interval()
    assert f"{gaps.mean():.2f} [{low:.2f}, {high:.2f}]" in PAGE


def interval_of_a_difference(cell, runs):
    """By the formula of docs/intervals.md, from the runs' scores and the bootstrap's two figures."""
    a, b = (runs.test[(runs.dataset == cell.dataset) & (runs.method == name)] for name in (cell.method, cell.reference))
    parts = [(each.var() / len(each), len(each) - 1) for each in (a, b)] + [(cell.difference_draw_sd**2, cell.draw_df)]
    total = sum(variance for variance, _ in parts)
    freedom = total**2 / sum(variance**2 / freedom for variance, freedom in parts)
    return stats.t(freedom, a.mean() - b.mean(), total**0.5).interval(0.95)


@pytest.mark.parametrize("file", sorted(RESULTS.glob("*/cells.csv")), ids=lambda file: file.parent.name)
def test_the_kept_means_and_intervals_follow_from_the_kept_runs(file):
    cells, runs = pd.read_csv(file), pd.read_csv(file.parent.with_suffix(".csv"))
    means = cells.set_index(["dataset", "method"]).test.to_dict()
    assert means == pytest.approx(runs.groupby(["dataset", "method"]).test.mean().to_dict())
    for cell in cells[cells.method != cells.reference].itertuples():
        ends = cell.full_difference_low, cell.full_difference_high
        assert ends == pytest.approx(interval_of_a_difference(cell, runs))


@pytest.mark.parametrize("file", sorted(RESULTS.glob("*/cells.csv")), ids=lambda file: file.parent.name)
def test_a_table_marks_the_significant_differences_of_its_report(file):
    signs = pd.read_csv(file).set_index(["method", "dataset"]).full_verdict.map({"better": "▲", "worse": "▼"})
    shown = tables_of(file.parent.with_suffix(".csv"))["Test"]
    assert {key: sign for key, cell in shown.items() for sign in cell if sign in "▲▼"} == signs.dropna().to_dict()


def written_differences(file):
    cells = pd.read_csv(file).set_index(["method", "dataset"])
    figures = 100 * cells[["difference", "full_difference_low", "full_difference_high"]].dropna()
    return {key: f"{change:+.1f} [{low:+.1f}, {high:+.1f}]" for key, (change, low, high) in figures.iterrows()}


@pytest.mark.parametrize("study", ["ablation", "bias"])
def test_a_table_of_differences_has_each_in_its_place(study):
    shown = tables_of(RESULTS / f"{study}.csv", ["Minus CVG"])["Minus CVG"]
    assert shown == written_differences(RESULTS / study / "cells.csv")


def test_every_difference_in_accuracy_has_the_interval_of_a_report():
    kept = {text for file in RESULTS.glob("*/cells.csv") for text in written_differences(file).values()}
    shown = re.findall(r"[+-]\d+\.\d\s\[.*?\]", PAGE.replace("\n", " "))
    assert shown
    assert set(shown) <= kept


def test_the_remarks_on_the_bias_studys_budget_follow_from_its_runs():
    runs = pd.read_csv(RESULTS / "bias.csv")
    assert f"{(runs.best_epoch > runs.epochs - 3).mean():.0%} of the runs" in PAGE
    key, weakest = min(runs.groupby(["method", "dataset"]), key=lambda pair: pair[1].val.mean())
    assert key == ("ciga", "spmotif-cor-0.9")
    assert f"{written(weakest, 'val')}, the lowest" in PAGE
    assert (weakest.motif_auc < 0.6).sum() == 3


def test_the_remarks_on_tuning_follow_from_its_runs():
    runs = pd.concat(pd.read_csv(RESULTS / f"best-{readout}.csv") for readout in ("mean", "max"))
    (weight,) = set(runs.loc[runs.method == "cvg", "settings.beta_r"])
    assert f"a `beta_r` of {weight} for CVG" in PAGE
    assert f"above {int(100 * runs.groupby(['readout', 'method']).val.mean().min())}%, and validation" in PAGE


def test_the_headline_figures_follow_from_the_fourteen_methods_runs():
    runs = pd.read_csv(RESULTS / "laptop.csv").query("dataset == 'spmotif-0.9' and method != 'erm-ogb-gcn'")
    means = runs.groupby("method").test.mean().sort_values(ascending=False)
    readme = " ".join((ROOT / "README.md").read_text(encoding="utf-8").split())
    assert (len(means), means.index[0], means.index[6]) == (14, "gsn", "cvg")
    assert f"seventh of fourteen with an accuracy of {means.cvg:.1%}" in readme
    assert f"leads with {means.gsn:.1%}, and plain training has {means.erm:.1%}" in readme


def test_the_places_of_cvg_follow_from_the_seven_columns_runs():
    runs = pd.concat(pd.read_csv(RESULTS / name) for name in ("laptop.csv", "laptop-over-seeds.csv"))
    means = runs.groupby(["method", "dataset"]).test.mean().unstack()
    places = means.rank(ascending=False).loc["cvg"]
    assert (len(places), places.min(), places.molhiv) == (7, 2, 11)
    assert "eleventh on Molhiv" in PAGE
    ahead = (means > means.loc["erm"]).filter(like="spmotif").sum(axis=1)
    assert (ahead.cvg, ahead.gsat, ahead.ciga) == (2, 4, 4)


def test_the_remark_on_cigas_weight_follows_from_its_runs():
    val = pd.read_csv(RESULTS / "laptop-over-seeds.csv").query("dataset == 'mnist75sp'").groupby("method").val.mean()
    (light,) = pd.read_csv(RESULTS / "laptop/ciga-alpha-1.csv").itertuples()
    assert f"{100 * val.ciga:.1f} on validation against ERM's {100 * val.erm:.1f}" in UNWRAPPED
    assert f"has {100 * light.val:.1f} on validation and {100 * light.test:.1f} on test" in UNWRAPPED


@pytest.mark.parametrize("study", ["laptop", "good-laptop"])
def test_a_low_validation_score_is_marked(study):
    cells = pd.read_csv(RESULTS / study / "cells.csv", index_col=["method", "dataset"])
    shown = tables_of(RESULTS / f"{study}.csv")["Test"]
    assert {key for key, cell in shown.items() if "!" in cell} == set(cells.index[cells.low_validation])


def test_the_remark_on_topks_validation_score_follows_from_its_runs():
    topk = pd.read_csv(RESULTS / "laptop.csv").query("method == 'topk'")
    low, middle, high = sorted(topk.val)
    assert f"{low:.0%} on validation, where the others reach {middle:.0%} and {high:.0%}" in PAGE
    assert (topk.motif_auc < 0.5).all()


@pytest.mark.parametrize("study", ["good-erm", "good-laptop"])
def test_the_quoted_scores_are_those_that_the_reports_quote(study):
    published = pd.read_csv(ROOT / "src/graphshift/report/sections/good_scores.csv", index_col=0).stack().dropna()
    runs = pd.read_csv(RESULTS / f"{study}.csv")
    shown = tables_of(RESULTS / f"{study}.csv", ["Quoted"])["Quoted"]
    assert shown == {key: published[key] for key in product(set(runs.method), set(runs.dataset)) if key in published}


def test_the_remarks_on_goods_motif_follow_from_their_runs():
    whole, draws = (100 * pd.read_csv(RESULTS / f"good/{name}.csv").test for name in ("200-epochs", "other-draws"))
    ours, other = whole
    assert f"score {ours:.1f} on our draw of the graphs and {other:.1f} on another" in UNWRAPPED
    assert f"is {81.31 - ours:.0f} and {81.31 - other:.0f} points short" in UNWRAPPED
    assert f"from {draws.min():.1f} to {draws.max():.1f}, with a deviation of {draws.std():.1f}" in PAGE


def test_the_remarks_on_motifs_twelve_methods_follow_from_their_runs():
    runs = pd.read_csv(RESULTS / "good-laptop.csv").query("dataset == 'good-motif-basis-covariate'")
    cells = pd.read_csv(RESULTS / "good-laptop/cells.csv", index_col="method").query("dataset.str.contains('motif')")
    underfit, lowest = ["leci", "prune-edges"], ["ciga", "gsat"]
    assert (cells.test.idxmax(), list(cells.test.nsmallest(2).index)) == ("prune-edges", lowest)
    assert cells.full_p_holm.min() > 0.05
    assert not cells.low_validation.any()
    assert list(cells.index[(cells.val - (0.9 + 0.1 / 3)).abs() > 0.005]) == underfit
    assert (cells.motif_auc[lowest] < 0.5).all()
    fit = 100 * cells.id_test
    assert set(fit.index[fit < fit.erm - 2]) == {*underfit, "gsat", "grea"}
    best_fit = 100 * runs.groupby("method").id_test_at_id_best.mean()
    assert list(best_fit.index[best_fit < best_fit.erm - 2]) == underfit
    assert f"{fit.leci:.1f} and {fit['prune-edges']:.1f}, where ERM has {fit.erm:.1f}" in UNWRAPPED
    assert runs[runs.method.isin(underfit)].id_test_at_id_best.max() < 0.87


def test_mixups_lead_on_another_machine_follows_from_its_runs():
    runs = pd.read_csv(RESULTS / "good-laptop/other-machine.csv")
    erm, mixup = (100 * runs.test[runs.method == method] for method in ("erm", "mixup"))
    assert f"gave ERM {erm.mean():.1f} and Mixup {mixup.mean():.1f}" in UNWRAPPED
    assert 11 * stats.ttest_ind(erm, mixup, equal_var=False).pvalue < 0.05  # Holm's factor for the least of eleven


def test_the_remarks_on_hivs_twelve_methods_follow_from_their_report():
    cells = pd.read_csv(RESULTS / "good-laptop/cells.csv", index_col="method").query("dataset.str.contains('hiv')")
    assert (len(cells), cells.test.idxmax()) == (12, "dann")
    assert cells.full_p_holm.min() > 0.05
    assert not cells.low_validation.any()
    assert list(cells.other_network.dropna().index) == ["grea"]
