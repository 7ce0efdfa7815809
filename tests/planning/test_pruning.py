from pathlib import Path

import pytest
from typer.testing import CliRunner

from graphshift.cli.main import app
from graphshift.errors import UserError
from graphshift.planning.pruning import prunable, unnamed_folders
from graphshift.settings.params import parse_params
from graphshift.study.manifest import write_manifest
from tests.projects import params_with, plan_with


@pytest.fixture
def runs(tmp_path, monkeypatch):
    """Folders for CVG's runs under three values of a setting. params.yaml has the first, a manifest the second."""
    monkeypatch.chdir(tmp_path)
    Path("params.yaml").write_text(params_with())
    studies = [plan_with({"methods/cvg/beta_r": value}).study for value in (1, 2, 3)]
    write_manifest(studies[1], studies[1].folder)
    folders = [study.runs[1].folder for study in studies]
    for folder in folders:
        folder.mkdir(parents=True)
        (folder / "run.json").write_text("{}")
    return folders


def test_only_runs_that_nothing_names_are_listed(runs):
    Path("runs/notes/of/my/own").mkdir(parents=True)
    assert unnamed_folders([plan_with().study]) == [runs[2]]


def test_trials_and_every_seed_of_a_possible_winner_are_spared(runs):
    plan = plan_with({"studies/tiny/tuning/trials": 2, "studies/tiny/seeds": 2})
    for seed in (0, 1):
        (folder := plan.study.cells[0].trials[1].run(seed).folder).mkdir(parents=True)
        (folder / "run.json").write_text("{}")
    assert unnamed_folders([plan.study]) == [runs[2]]


def test_a_store_whose_key_has_moved_is_listed_with_its_size(runs):
    current, old = (plan_with({"datasets/motifs/seed": seed}).study.datasets[0].folder for seed in (0, 1))
    for store in (current, old):
        store.mkdir(parents=True)
        (store / "prepare.json").write_bytes(bytes(2_500_000))
    assert f"2.5 MB  {old}" in CliRunner().invoke(app, ["prune", "--yes"]).output
    assert (current.exists(), old.exists()) == (True, False)


def test_the_runs_of_an_unfinished_report_are_spared(runs):
    write_manifest(plan_with({"methods/cvg/beta_r": 3}).study, Path("results/tiny/unfinished"))
    assert unnamed_folders([]) == [runs[0]]


def test_a_shipped_studys_runs_are_spared(runs):
    (folder := plan_with({"study": "smoke"}).study.runs[0].folder).mkdir(parents=True)
    (folder / "run.json").write_text("{}")
    assert prunable(parse_params(params_with().encode())) == [runs[2]]


def test_a_study_that_cannot_be_planned_stops_everything(runs):
    changes = {"datasets/gone": {"base": "file", "path": "gone.csv"}, "studies/other/base": "tiny"}
    with pytest.raises(UserError, match=r"(?s)gone\.csv.*Nothing was deleted"):
        prunable(parse_params(params_with(changes | {"studies/other/datasets": ["gone"]}).encode()))


def test_an_unreadable_manifest_stops_everything(runs):
    Path("results/tiny/manifest.json").write_text("{")
    with pytest.raises(UserError, match=r"manifest\.json is damaged"):
        unnamed_folders([plan_with().study])


def test_nothing_is_deleted_before_it_is_listed_and_agreed(runs):
    for answer in ("", "n\n"):
        assert str(runs[2]) in CliRunner().invoke(app, ["prune"], input=answer).output
        assert all(folder.exists() for folder in runs)
    assert CliRunner().invoke(app, ["prune", "--yes"]).exit_code == 0
    assert [folder.parent.exists() for folder in runs] == [True, True, False]
