import contextlib
import shutil
import socket
import sqlite3
import sys
import tarfile
from pathlib import Path

import mlflow
import pandas as pd
import pytest
from mlflow import MlflowClient

from graphshift.errors import UserError
from graphshift.modelling.predict import predict
from graphshift.report.build import build_report
from graphshift.stages.evaluate import evaluate
from graphshift.stages.train import train
from graphshift.study.records import find_record, read_history, read_record, write_history
from graphshift.tracking.curves import is_sampled
from graphshift.tracking.mlflow_copy import copy_records
from graphshift.tracking.usage import note_start
from graphshift.tracking.watcher import sync
from graphshift.training import loop
from tests.projects import ROOT, params_with, plan_with, run_all
from tests.upgrades.remake import NEW_MOLECULES

pytestmark = pytest.mark.xdist_group("mlflow")

ODD_NAME = {"methods/a_b%": {"base": "cvg"}, "studies/tiny/methods": ["erm", "a_b%"]}
ERM = "train motifs erm seed 0"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    with contextlib.chdir(tmp_path_factory.mktemp("mlflow")):
        MlflowClient(f"sqlite:///{Path.cwd() / 'elsewhere.db'}")
        Path("params.yaml").write_text(params_with(ODD_NAME))
        run_all(study := plan_with(ODD_NAME).study)
        build_report(study)
        return Path.cwd(), study


@pytest.fixture
def study(finished, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(finished[0], tmp_path / "project"))
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{Path.cwd() / 'elsewhere.db'}")
    return finished[1]


def copied_runs(where="", experiment="graphshift"):
    client = MlflowClient()
    return client.search_runs([client.get_experiment_by_name(experiment).experiment_id], where)


def run_named(name):
    (run,) = copied_runs(f"attributes.run_name = '{name}'")
    return run


def curve_of(run):
    points = MlflowClient().get_metric_history(run.info.run_id, "val")
    return sorted((point.step, point.value, point.timestamp) for point in points)


def test_every_stage_is_copied_once_and_a_training_has_its_curves_and_scores(study):
    assert copy_records() == (5, [])
    assert copy_records() == (0, [])
    runs = copied_runs("tags.study.tiny = 'current' and tags.current = 'true'")
    assert sorted(run.data.tags["stage"] for run in runs) == ["prepare", "report", "split", "train", "train"]
    assert all(run.data.params and run.data.metrics and run.info.status == "FINISHED" for run in runs)

    (run,) = copied_runs("tags.dataset = 'motifs' and tags.method = 'a_b%' and tags.seed = '0'")
    history, scores = read_history(study.runs[1].folder), find_record(study.runs[1].folder, "evaluate").metrics
    assert curve_of(run) == [(line["epoch"], line["val"], int(1000 * line["ended_at"])) for line in history]
    assert run.info.start_time < curve_of(run)[0][2] < curve_of(run)[1][2] <= run.info.end_time
    assert (run.data.metrics["test"], run.data.metrics["summary/val"]) == (scores["test"], scores["val"])
    assert run.data.params["settings.beta_r"] == "1.0"

    artifacts = Path(run_named("report tiny").info.artifact_uri)
    assert artifacts.is_relative_to(Path.cwd() / "mlruns")
    for name in ("report.html", "runs.csv", "table.tex", "manifest.json", *Path("results/tiny").glob("figures/*")):
        name = str(name).removeprefix("results/tiny/")
        assert (artifacts / name).read_bytes() == (study.folder / name).read_bytes()
    assert (artifacts / "params.yaml").read_text() == params_with(ODD_NAME)


def test_a_run_is_tagged_with_each_study_that_uses_it_or_once_did(study):
    def roles():
        runs = copied_runs("tags.stage = 'train'")
        return sorted([run.data.tags.get(key, "") for key in ("study.tiny", "study.other", "current")] for run in runs)

    copy_records()
    note_start(study.model_copy(update={"name": "other", "cells": study.cells[:1]}))
    note_start(changed := plan_with(ODD_NAME | {"studies/tiny/training/lr": 0.5}).study)
    train(changed.runs[0])
    copy_records()
    assert roles() == [["current", "", "true"], ["superseded", "", "false"], ["superseded", "current", "true"]]

    note_start(study)
    shutil.rmtree(changed.runs[0].folder)
    copy_records()
    assert roles() == [["current", "", "true"], ["current", "current", "true"], ["superseded", "", "false"]]


def test_the_winner_of_a_tuning_is_told_from_the_other_trials(study):
    note_start(tuned := plan_with({"studies/tiny/methods": ["erm"], "studies/tiny/tuning": {"trials": 2}}).study)
    records = [train(trial) for trial in tuned.trials]
    copy_records()
    best = max(records, key=lambda record: (record.metrics["val"], -record.metrics["val_loss"]))
    roles = {run.data.tags["graphshift.id"]: run.data.tags.get("study.tiny") for run in copied_runs()}
    assert [roles[record.id] for record in records] == ["current" if each is best else "trial" for each in records]


def test_a_long_run_is_shown_while_it_trains_and_keeps_its_best_and_last_epoch(study):
    folder = study.runs[0].folder
    history = [read_history(folder)[0] | {"epoch": epoch} for epoch in range(1, 501)]
    record = read_record(folder / "train.json")
    (folder / "train.json").unlink()
    write_history(folder, history[:45])
    copy_records()
    run = run_named(ERM)
    assert [point[0] for point in curve_of(run)] == [*range(1, 21), *range(22, 41, 2), 44]
    assert (run.info.status, "test" in run.data.metrics) == ("RUNNING", False)

    write_history(folder, history)
    record.metrics["best_epoch"] = 33
    record.write(folder / "train.json")
    assert copy_records() == (1, [])
    assert [point[0] for point in curve_of(run)] == sorted([33, 500, *filter(is_sampled, range(1, 501))])
    assert (run_named(ERM).info.status, len(curve_of(run))) == ("FINISHED", 67)


def test_a_crashed_run_is_failed_with_its_error_and_goes_on_when_tried_again(study, monkeypatch):
    def crash_in(epoch):
        def seed_epoch(seed, number, real=loop._seed_epoch):
            if number == epoch:
                raise RuntimeError(f"no memory in epoch {epoch}")
            return real(seed, number)

        with monkeypatch.context() as patch:
            patch.setattr(loop, "_seed_epoch", seed_epoch)
            with pytest.raises(RuntimeError):
                train(run)
        copy_records()
        return run_named(ERM)

    shutil.rmtree((run := study.runs[0]).folder)
    for epoch in (1, 2):
        copied = crash_in(epoch)
        assert (copied.info.status, len(curve_of(copied))) == ("FAILED", epoch - 1)
        assert copied.data.tags["error"] == f"RuntimeError: no memory in epoch {epoch}"

    real, seen = loop.validate, []

    def validate(*arguments):
        copy_records()
        seen.append(run_named(ERM).info.status)
        return real(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(loop, "validate", validate)
        train(run)
    evaluate(run)
    copy_records()
    copied = run_named(ERM)
    assert (seen, copied.info.status, len(curve_of(copied))) == (["RUNNING"], "FINISHED", 2)
    assert "error" not in copied.data.tags

    (run.folder / "checkpoint.safetensors").unlink()  # so it starts over, with curves of its own
    train(run)
    copy_records()
    both = copied_runs(f"attributes.run_name = '{ERM}'")
    assert [(each.data.tags["study.tiny"], len(curve_of(each))) for each in both] == [("current", 2), ("superseded", 2)]


def test_a_copy_cut_short_is_completed(study, monkeypatch):
    real = MlflowClient.set_terminated

    def stop_at_training(client, run_id, *arguments):
        if client.get_run(run_id).info.run_name == ERM:
            raise KeyboardInterrupt
        real(client, run_id, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(MlflowClient, "set_terminated", stop_at_training)
        with pytest.raises(KeyboardInterrupt):
            copy_records()
    copy_records()
    assert (run_named(ERM).info.status, len(curve_of(run_named(ERM))), len(copied_runs())) == ("FINISHED", 2, 5)


def test_a_damaged_record_and_a_rejected_one_are_named_and_the_rest_are_copied(study):
    (study.runs[0].folder / "evaluate.json").write_text("{")
    record = read_record(path := study.datasets[0].folder / "prepare.json")
    record.params["long" * 100] = 1
    record.write(path)
    _, (rejected, damaged) = copy_records()
    assert rejected.startswith(f"{path} was not copied to MLflow")
    assert "evaluate.json is damaged" in damaged
    assert len(copied_runs("attributes.status = 'FINISHED'")) == 3


def test_a_deleted_run_stays_deleted_and_a_deleted_experiment_gets_a_successor(study, capsys):
    copy_records()
    MlflowClient().delete_run((run := run_named(ERM)).info.run_id)
    assert (copy_records(), len(copied_runs())) == ((0, []), 4)
    MlflowClient().delete_experiment(run.info.experiment_id)
    assert (copy_records(), copy_records()) == ((5, []), (0, []))
    assert len(copied_runs(experiment="graphshift-2")) == 5
    assert capsys.readouterr().err.count("'graphshift' was deleted, so the records go to 'graphshift-2'") == 1


def test_a_server_that_is_down_is_named_without_its_password(study, monkeypatch):
    with socket.socket() as reserved:  # bound but not listening, so it refuses
        reserved.bind(("127.0.0.1", 0))
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://me:secret@127.0.0.1:{reserved.getsockname()[1]}")
        with pytest.raises(UserError, match="MLFLOW_TRACKING_URI") as refusal:
            sync()
    assert "secret" not in str(refusal.value)


def test_a_released_store_that_was_moved_is_completed_and_serves_its_models(tmp_path, monkeypatch):
    def stored(query):
        with contextlib.closing(sqlite3.connect("mlflow.db")) as database:
            return sorted(database.execute(query))

    with tarfile.open(ROOT / "tests/upgrades/4207540.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{Path.cwd() / 'mlflow.db'}")
    monkeypatch.setattr("sys.path", [str(Path.cwd()), *sys.path])  # as in a notebook, which finds the plug-in there too
    curves = "select * from metrics where key in ('val', 'risk', 'summary/val', 'epochs')"
    runs, points = set(stored("select name, run_uuid from runs")), stored(curves)
    ((old_place,),) = stored("select artifact_location from experiments where name = 'graphshift'")
    assert copy_records()[1] == []
    assert copy_records() == (0, [])
    added = set(stored("select name, run_uuid from runs")) - runs
    assert [name for name, _ in added] == ["report interrupted"]  # which was written after the last copy
    assert stored(curves) == points
    assert not Path(old_place).parent.exists()
    scores = [run.data.metrics["test"] for run in copied_runs("tags.study.motifs = 'current' and tags.stage = 'train'")]
    assert sorted(scores) == pytest.approx(sorted(pd.read_csv("results/motifs/runs.csv")["test"]))

    for name in ("several", "two", "esol", "several"):  # the first needs a plug-in
        model = mlflow.pyfunc.load_model(f"runs:/{run_named(f'deliver {name}').info.run_id}/model")
        found = model.predict(pd.DataFrame({"smiles": NEW_MOLECULES}))
        assert list(found) == model.metadata.get_output_schema().input_names()
        predict(Path("models", name), Path("new.csv"), Path("out.csv"), overwrite=True)
        numbers = found.drop(columns="error")
        pd.testing.assert_frame_equal(numbers, pd.read_csv("out.csv")[numbers.columns], rtol=1e-5)
    assert {file.suffix for file in Path("mlruns").rglob("model/*")} == {"", ".json", ".csv", ".safetensors"}
