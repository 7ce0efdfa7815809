"""Shipped studies, and studies that take another as their base."""

import json
import tarfile
from pathlib import Path

import pytest
import yaml

from graphshift.errors import UserError
from graphshift.planning.planner import Planner, make_plan
from graphshift.registry import METHODS
from graphshift.settings.params import Params, parse_params
from graphshift.study.selection import select_study
from tests.projects import ROOT, plan_with


def planned(**study):
    return plan_with({"study": "mine", "studies/mine": study, "methods": {}}).study


@pytest.fixture(scope="module")
def shipped():
    return {study.name: study for study in Planner(Params(study="quick")).every_study()}


def test_every_shipped_study_can_run_and_the_papers_is_fair(shipped):
    assert all(select_study(study, {}).description for study in shipped.values())
    paper = shipped["paper"]
    assert len({run.folder for run in paper.runs}) == 980
    assert sorted(paper.methods) == [name for name in METHODS.reserved if METHODS[name].is_network]
    for dataset in paper.datasets:
        cells = [cell for cell in paper.cells if cell.dataset == dataset]
        assert all((cell.model, cell.training) == (cells[0].model, cells[0].training) for cell in cells)
    assert {run.folder for run in shipped["quick"].runs} < {run.folder for run in shipped["bias"].runs}


def test_a_row_on_its_authors_network_has_erm_on_that_network_beside_it(shipped):
    cells = [(study, cell) for study in shipped.values() for cell in study.cells if cell.base == "ciga"]
    assert "ogb-gcn" in {cell.model["backbone"] for _, cell in cells}
    for study, cell in cells:
        assert ("erm", cell.dataset, cell.model) in [(each.base, each.dataset, each.model) for each in study.cells]


def test_gib_is_named_with_the_sum_that_it_takes_whatever_the_readout():
    study = planned(datasets=["spmotif"], methods=["erm", "gib"], seeds=1, model={"readout": "max"})
    assert [cell.network["readout"] for cell in study.cells] == ["max", "sum"]


def was_mended(study, dataset, method):
    """Whether a shipped cell has other settings than in the first release, because with those it did not learn."""
    on_motifs = dataset.startswith("spmotif") and (study == "paper" or method in ("topk", "dir", "gil", "gil-inferred"))
    return on_motifs or method in ("attention", "ciga")


def test_the_shipped_studies_lead_to_the_runs_of_the_first_release(shipped):
    with tarfile.open(ROOT / "tests/upgrades/4207540.tar.xz") as archive:
        released = json.load(archive.extractfile("./shipped/folders.json"))
    for name, folders in released.items():
        before = {Path(folder) for folder in folders if folder.startswith("runs")}
        now = {cell.folder for cell in shipped[name].all_cells if cell.method != "erm-ogb-gcn"}
        assert before - now == {folder for folder in before if was_mended(name, *folder.parts[1:3])}
        assert sorted(folder.parent for folder in now) == sorted(folder.parent for folder in before)


def test_the_projects_params_spell_out_the_shipped_quick_with_no_anchor(shipped):
    content = (ROOT / "params.yaml").read_bytes()
    assert not any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(content))
    assert make_plan(parse_params(content)).study == shipped["quick"]


def test_a_base_gives_all_that_a_study_leaves_out(shipped):
    study = planned(base="laptop", seeds=[7])
    assert (study.cells, study.seeds, study.description) == (shipped["laptop"].cells, [7], "Based on laptop.")


def test_what_a_study_sets_wins_over_all_of_its_base():
    study = planned(base="laptop", methods=["erm", "gsat"], training={"epochs": 99}, model={"width": 8})
    assert study.methods == ["erm", "gsat"]
    assert {(cell.training["epochs"], cell.model["width"]) for cell in study.cells} == {(99, 8)}
    assert study.cells[-1].training["sampling"] == "class-balanced"


def test_tuning_and_the_report_change_key_by_key():
    assert len(planned(base="tuned", tuning={"seed": 1}).cells[0].trials) == 6
    report = planned(base="regularisation", methods=["cvg"], report={"quoted": True}).report
    assert (report.analyses, report.quoted, report.reference) == (["grid"], True, None)


def test_shipped_settings_apply_only_under_a_shipped_study():
    own = {"datasets": ["spmotif-0.9"], "methods": ["cvg", "cvg-no-r"], "seeds": 1}
    assert [cell.settings["edge_prior"] for cell in planned(**own).cells] == [0.5, 0.5]
    assert [cell.settings["edge_prior"] for cell in planned(base="smoke", **own).cells] == [0.7, 0.7]


def test_a_name_that_the_user_defines_wins_and_an_entry_without_a_base_adjusts():
    changes = {"study": "ablation", "datasets/spmotif-0.5": {"base": "spmotif", "seed": 3}}
    changes |= {"methods/cvg": {"edge_prior": 0.2}, "methods/cvg-no-r": {"nodes": 2}}
    cells = {(cell.dataset.name, cell.method): cell for cell in plan_with(changes).study.cells}
    cell = cells["spmotif-0.5", "cvg-no-r"]
    assert (cell.dataset.settings["seed"], cell.dataset.settings["bias"]) == (3, 1 / 3)
    assert [cell.settings[key] for key in ("edge_prior", "classifier_width", "nodes", "beta_r")] == [0.2, 64, 2, 0]
    assert plan_with({"study": "paper", "studies/paper": {"base": "tiny"}}).study.cells == plan_with().study.cells


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"studies/other/base": "papr"}, "studies.other.base: there is no study 'papr'. Did you mean 'paper'"),
        ({"studies/other/base": "other"}, "studies.other.base: there is no study 'other'"),
        ({"studies/a/base": "b", "studies/b/base": "a"}, "studies.b.base: 'a' is based on itself"),
        ({"studies/paper/seeds": 2}, "studies.paper.datasets: this setting is required. .* add `base: paper`"),
        ({"studies/other": {"base": "tiny", "methods": ["cgv"]}}, "studies.other.methods: 'cgv' is not among"),
        ({"studies/other": {"base": "tiny", "model": {"widht": 3}}}, "other.model.widht: .* Did you mean 'width'"),
        ({"datasets/unused": {"base": "file", "pth": "a.csv"}}, "unused.pth: .* Did you mean 'path'"),
    ],
)
def test_a_mistake_is_refused_even_where_the_study_that_runs_does_not_reach_it(changes, message):
    with pytest.raises(UserError, match=message):
        plan_with(changes)


def test_a_missing_file_stops_only_the_study_that_reads_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    changes = {"datasets/gone": {"base": "file", "path": "gone.csv", "target": "y"}}
    changes |= {"studies/other": {"base": "tiny", "datasets": ["gone"]}}
    assert plan_with(changes).study == plan_with().study
    with pytest.raises(UserError, match=rf"datasets\.gone: .*{Path('gone.csv')}"):
        plan_with(changes | {"study": "other"})
