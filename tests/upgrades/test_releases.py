"""What each release wrote opens with today's code, and means what it meant. `remake.py` made the archives."""

import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import graphshift
from graphshift.cli.main import app
from graphshift.errors import UserError
from graphshift.planning.planner import make_plan
from graphshift.registry import METHODS
from graphshift.report.build import build_report
from graphshift.settings.params import parse_params
from graphshift.stages.evaluate import evaluate
from graphshift.stages.train import train
from graphshift.study.tuning import with_winners
from graphshift.tensor_files import read_tensors
from tests.upgrades.remake import MODELS, NEW_MOLECULES, folders_in
from tests.workflow.driving import Project

ARCHIVES = sorted(Path(__file__).parent.glob("*.tar.xz"))
FINISHED = ("motifs", "tuned", "two", "several", "esol")


@pytest.fixture(params=ARCHIVES, ids=lambda archive: archive.name.split(".")[0])
def kept(request, tmp_path, monkeypatch):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path


def planned(study):
    return make_plan(parse_params(Path("params.yaml").read_bytes()), study).study


def predictions_of(model, plugins=()):
    found = graphshift.load_model(f"models/{model}", plugins).predict(NEW_MOLECULES).drop(columns="error")
    return found, pd.read_csv(f"predicted-{model}.csv")[found.columns]


@pytest.mark.parametrize("name", ["shipped", "tutorial", "fit"])
def test_its_params_lead_to_the_same_data_runs_and_models(name, kept, monkeypatch):
    monkeypatch.chdir(kept / name)
    expected = json.loads(Path("folders.json").read_text())
    assert {study: folders_in(planned(study).model_dump_json()) for study in expected} == expected


def test_its_tables_have_the_same_numbers(kept):
    for name in FINISHED:
        study = with_winners(planned(name))
        runs, cells = (pd.read_csv(study.folder / file) for file in ("runs.csv", "cells.csv"))
        assert build_report(study) == study.folder
        for file, before in (("runs.csv", runs), ("cells.csv", cells)):
            pd.testing.assert_frame_equal(pd.read_csv(study.folder / file)[before.columns], before)


def test_its_runs_get_intervals_over_test_graphs_and_its_results_load(kept):
    assert graphshift.load_results("results/motifs")["method"].unique().tolist() == ["erm", "ciga", "dann"]
    motifs, two = (pd.read_csv(build_report(planned(name)) / "cells.csv") for name in ("motifs", "two"))
    assert ((motifs.full_test_low < motifs.test) & (motifs.test < motifs.full_test_high)).all()
    assert (set(motifs.resampled), set(two.resampled)) == ({"graph"}, {"scaffold"})


def test_its_results_are_redrawn_from_their_manifest_and_nothing_is_pruned(kept):
    before = pd.read_csv("results/tuned/runs.csv")
    assert CliRunner().invoke(app, ["report", "results/tuned"]).output == "Wrote results/tuned\n"
    pd.testing.assert_frame_equal(pd.read_csv("results/tuned/runs.csv")[before.columns], before)
    assert "Nothing to prune" in CliRunner().invoke(app, ["prune"]).output


def test_its_half_finished_run_goes_on(kept):
    (run,) = planned("interrupted").runs
    (first_epoch,) = read_tensors(run.folder / "checkpoint.safetensors")[1]["history"]
    assert train(run).details["resumes"] == 1
    assert read_tensors(run.folder / "checkpoint.safetensors")[1]["history"][0] == first_epoch
    evaluate(run)
    files = run.folder / "predictions.safetensors", kept / "uninterrupted.safetensors"
    np.testing.assert_allclose(*(read_tensors(file)[0]["test.logits"] for file in files), atol=1e-3)


@pytest.mark.parametrize("model", MODELS)
def test_its_models_predict_the_same(model, kept):
    pd.testing.assert_frame_equal(*predictions_of(model, MODELS[model][1:]), rtol=1e-5)


def test_its_interrupted_fit_is_recognised(kept, monkeypatch):
    monkeypatch.setattr("graphshift.modelling.fit._run_workflow", lambda out, cores: None)
    before = (kept / "fit/params.yaml").read_text()
    graphshift.fit(kept / "assay.csv", target="y", environment="assay", out=kept / "fit")
    assert (kept / "fit/params.yaml").read_text() == before


def test_its_users_keep_a_name_that_a_later_release_takes(kept, monkeypatch):
    (kept / "later").mkdir()
    for name in ("dann", "worst-base"):
        source = f"from graphshift.plugin import ERM\nclass Later(ERM): name = '{name}'"
        (kept / "later" / f"{name.replace('-', '_')}.py").write_text(source)
    monkeypatch.syspath_prepend(kept)
    monkeypatch.setattr(METHODS, "packages", ("later", *METHODS.packages))
    assert METHODS["dann"].__name__ == "Later"
    with pytest.raises(UserError, match="uses the method 'dann'"):
        graphshift.load_model("models/several")
    assert all(run.folder.exists() for name in ("motifs", "interrupted") for run in planned(name).runs)
    pd.testing.assert_frame_equal(*predictions_of("several", ["dann.py"]), rtol=1e-5)


@pytest.mark.slow
def test_its_project_runs_and_only_the_half_finished_run_trains(kept):
    def records():
        return {path: path.read_bytes() for top in ("data", "runs", "models") for path in Path(top).rglob("*.json")}

    def copied():
        with closing(sqlite3.connect("mlflow.db")) as database:
            return [value for (value,) in database.execute("select value from tags where key = 'graphshift.id'")]

    project, before, copied_before = Project(kept / "project"), records(), copied()
    project.run("git", "init")
    project.run("dvc", "init")
    project.run("dvc", "repro")
    for study in ("tuned", "two"):
        project.run("snakemake", "--cores", "1", "--config", f"study={study}")
    assert records() == before
    assert project.trained_by("snakemake", "--cores", "1", "--config", "study=interrupted") == ["worst-base/0"]
    assert set(copied_before) <= set(copied())
    assert len(set(copied())) == len(copied())
