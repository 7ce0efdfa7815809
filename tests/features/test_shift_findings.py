"""Inferred environments and the comparison of splits, from the plan to the page."""

import pytest

from graphshift.report.build import build_report
from graphshift.stages import data
from graphshift.stages.evaluate import evaluate
from graphshift.stages.train import train
from graphshift.study.markers import report_marker
from graphshift.study.records import find_record, read_history
from tests.projects import build_data, plan_with, run_all


@pytest.fixture(autouse=True)
def in_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def plan_of(*bases, changes=None):
    variants = {f"{b}-{e}": {"base": b, "environments": e} for b in bases for e in ("inferred", "base")}
    methods = {"methods": variants, "studies/tiny/methods": ["gsn", *bases, *variants], "datasets/motifs/scale": 0.02}
    return plan_with(methods | (changes or {}))


def test_environments_have_a_key_that_follows_the_split_and_is_shared_by_methods():
    def folders(changes):
        cells = plan_of("irm", "gil", changes=changes).study.cells
        return {cell.method: [each.folder for each in cell.derived] for cell in cells}

    whole, cut = folders({}), folders({"datasets/motifs/split": {"max_train": 50}})
    assert whole["irm-inferred"] == whole["gil-inferred"] != cut["irm-inferred"]
    assert whole["gsn"] == cut["gsn"] != []
    assert whole["irm"] == whole["irm-base"] == whole["gil"] == []


@pytest.mark.parametrize("base", ["irm", "vrex", "groupdro", "gil"])
def test_training_on_environments_that_match_the_bases_is_training_on_the_bases(base):
    plan = plan_of(base, changes={"studies/tiny/training/epochs": 1})
    _, own, inferred, oracle = plan.study.cells
    build_data(plan.study)
    data.derive(*plan.derived_at(inferred.derived[0].folder))
    assert find_record(inferred.derived[0].folder, "derive").metrics["ari/base"] == 1
    assert (own.uses_oracle, inferred.uses_oracle, oracle.uses_oracle) == (False, False, True)

    losses = []
    for cell in (own, inferred, oracle):
        train(cell.run(0))
        (line,) = read_history(cell.run(0).folder)
        losses.append({name: line[name] for name in line if name.endswith(("risk", "variance"))})
    assert losses[1] == pytest.approx(losses[2], rel=1e-3)
    assert losses[1] != pytest.approx(losses[0], rel=1e-3)
    evaluate(inferred.run(0))
    assert "test" in find_record(inferred.run(0).folder, "evaluate").metrics


def test_a_misspelt_source_of_environments_is_refused():
    plan = plan_with({"studies/tiny/methods": ["gil"], "methods/gil": {"environments": "infered"}})
    assert "Did you mean 'inferred'" in plan.study.cells[0].objection


def test_the_report_says_what_shifted_only_when_asked_and_is_incomplete_until_it_can():
    changes = {"studies/tiny/methods": ["erm"], "datasets/motifs/scale": 0.02}
    assert plan_with(changes).study.shift_records == []
    plan = plan_with(changes | {"studies/tiny/report": {"analyses": ["shift"]}})
    study = plan.study
    run_all(study)
    build_report(study)
    assert "not been compared yet" in (study.folder / "report.html").read_text()
    assert not report_marker(study).exists()

    data.derive(*plan.derived_at(study.shifts["motifs"].folder))
    build_report(study)
    page, metrics = (
        (study.folder / "report.html").read_text(),
        find_record(study.shifts["motifs"].folder, "derive").metrics,
    )
    assert metrics["train/label_explained"] > 0.5 > 0.1 > metrics["test/label_explained"]
    assert f"motifs: {metrics['test/unfamiliar']:.0%} of the test graphs have an unfamiliar shape" in page
    assert "degree 3, 4-ring" in page  # a ladder's nodes
    assert (study.folder / "figures" / "shift-topics-motifs.svg").exists()
    assert report_marker(study).exists()
