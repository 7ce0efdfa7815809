"""The workflow on one machine."""

import importlib.util
import os
import signal
import sqlite3
import sys
import time

import numpy as np
import pytest

from tests.projects import ROOT
from tests.workflow.driving import Project, finished

LONG = {"studies/tiny/methods": ["cvg"], "studies/tiny/training/epochs": 150}


@pytest.mark.slow
def test_a_study_runs_shows_its_table_and_reaches_mlflow(project):
    odd = {"methods/a_b%": {"base": "erm"}, "methods/=1+1": {"base": "erm", "training": {"lr": 1e30}}}
    project.set(odd | {"mlflow": True, "studies/tiny/methods": ["a_b%", "=1+1"]})
    output = project.run("snakemake", "--cores", "1")
    assert "The results are in results/tiny" in output
    assert [(row["method"], row["status"]) for row in project.rows()] == [("a_b%", "finished"), ("'=1+1", "diverged")]

    database = sqlite3.connect(project.folder / "mlflow.db")
    stages = {stage for (stage,) in database.execute("select value from tags where key = 'stage'")}
    assert stages == {"prepare", "split", "train", "report"}
    assert database.execute("select step from metrics where key = 'risk' order by step").fetchall() == [(1,), (2,)]
    assert database.execute("select count(*) from tags where key = 'study.tiny'").fetchone() == (5,)

    again = project.run("snakemake", "--cores", "1")
    assert "Nothing to be done" in again
    assert "The results are in results/tiny" in again

    whole = project.rows()
    assert project.trained_by("snakemake", "--cores", "1", "--config", "methods=a_b%") == []
    assert project.rows() == whole
    assert len(list(project.folder.glob("results/tiny-only-*/table.md"))) == 1


@pytest.mark.slow
def test_the_scheduler_sleeps_until_a_job_ends(project):
    output = project.run("snakemake", "--cores", "1", "--verbose")
    assert "Selected jobs: 1" in output
    assert "Selected jobs: 0" not in output


def test_a_misspelt_setting_is_refused_before_any_job(project):
    project.set({"methods/cvg/beta_rr": 1})
    assert "Did you mean 'beta_r'?" in project.run("snakemake", status=2)
    assert not (project.folder / "data").exists()


@pytest.mark.slow
def test_the_paper_plans_980_training_jobs(project):
    (project.folder / "params.yaml").write_bytes((ROOT / "params.yaml").read_bytes())
    output = project.run("snakemake", "--dry-run", "--config", "study=paper")
    assert ["train", "980"] in [line.split() for line in output.splitlines()]
    if not importlib.util.find_spec("en_core_web_sm"):
        assert "warning: 'graph-sst2' cannot be built yet" in output
        assert "spacy download" in project.run("snakemake", "--config", "study=paper", status=2)


@pytest.mark.slow
def test_a_failed_job_is_explained_and_the_rest_is_reported(project):
    lonely = {"base": "motifs", "split": {"max_val": 1}}
    project.set({"datasets/lonely": lonely, "studies/tiny/datasets": ["motifs", "lonely"]})
    output = project.run("snakemake", "--cores", "1", status=1)
    assert "The val split of 'lonely' has fewer than two classes" in output
    assert [row["status"] for row in project.rows()] == ["finished", "finished", "missing", "missing"]


@pytest.mark.slow
def test_a_run_killed_twice_ends_with_the_predictions_of_an_unbroken_one(project, tmp_path):
    unbroken = Project.laid_out(tmp_path / "unbroken")
    for each in (project, unbroken):
        each.set(LONG)
    unbroken.run("snakemake", "--cores", "1")

    for epoch, kill in ((10, signal.SIGTERM), (40, signal.SIGKILL)):
        workflow = project.start("snakemake", "--cores", "1", start_new_session=True)
        run = project.await_epoch(workflow, epoch)
        os.killpg(workflow.pid, kill)
        workflow.communicate()
        assert not (run / "train.json").exists()
    project.run("snakemake", "--unlock")  # SIGKILL left Snakemake no time to
    project.run("snakemake", "--cores", "1")

    (row,) = project.rows()
    assert project.record(row)["details"]["resumes"] == 2
    np.testing.assert_array_equal(project.logits(row), unbroken.logits(row))


@pytest.mark.slow
def test_a_kill_between_a_record_and_the_end_of_its_job_loses_nothing(project):
    project.set(LONG)
    workflow = project.start("snakemake", "--cores", "1", "--nolock", start_new_session=True)
    run = project.await_epoch(workflow, 1)
    workflow.send_signal(signal.SIGSTOP)  # the job goes on, and Snakemake never learns that it finished
    try:
        deadline = time.monotonic() + 300
        while not (run / "train.json").exists() and time.monotonic() < deadline:
            time.sleep(0.1)
    finally:
        os.killpg(workflow.pid, signal.SIGKILL)
        workflow.communicate()
    trained = project.trainings()
    assert len(trained) == 1

    assert "The results are in" in project.run("snakemake", "--cores", "1")
    assert [row["status"] for row in project.rows()] == ["finished"]
    assert project.trainings() == trained


@pytest.mark.slow
def test_a_training_job_imports_only_what_it_uses(project):
    project.set({"studies/tiny/methods": ["cvg"]})
    project.run("snakemake", "--cores", "1", "runs")
    (run,) = project.folder.glob("runs/*/*/*/0")
    job = ("-m", "graphshift", "stage", "train", str(run.relative_to(project.folder)))
    lines = finished(project.start(sys.executable, "-X", "importtime", *job)).splitlines()
    imported = {line.split("|")[-1].strip() for line in lines}
    assert "torch" in imported
    heavy = {"torch_geometric", "torch._dynamo", "mlflow", "pandas", "scipy", "sklearn", "matplotlib", "numba", "rdkit"}
    assert not imported & heavy
