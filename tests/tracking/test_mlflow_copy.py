import shutil
import socket

import pytest
from mlflow import MlflowClient

from graphshift.errors import UserError
from graphshift.report.build import build_report
from graphshift.study.records import read_history, write_history
from graphshift.tracking.mlflow_copy import copy_records
from graphshift.tracking.watcher import sync
from tests.projects import plan_with, run_all

pytestmark = pytest.mark.xdist_group("mlflow")


@pytest.fixture(scope="module")
def empty_database(tmp_path_factory):
    path = tmp_path_factory.mktemp("mlflow") / "mlflow.db"
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(path.parent)
        MlflowClient(f"sqlite:///{path}")
    return path


@pytest.fixture
def study(tmp_path, monkeypatch, empty_database):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{shutil.copy(empty_database, tmp_path / 'elsewhere.db')}")
    study = plan_with({"methods/a_b%": {"base": "cvg"}, "studies/tiny/methods": ["erm", "a_b%"]}).study
    run_all(study)
    return study


def copied_runs():
    client = MlflowClient()
    return client.search_runs([client.get_experiment_by_name("graphshift").experiment_id])


def curve_of(name):
    (run,) = (run for run in copied_runs() if run.info.run_name == name)
    return run, sorted((point.step, point.value) for point in MlflowClient().get_metric_history(run.info.run_id, "val"))


def test_every_stage_is_copied_once(study):
    build_report(study)
    assert copy_records() == (7, [])
    assert copy_records() == (0, [])
    stages = sorted(run.data.tags["stage"] for run in copied_runs())
    assert stages == ["evaluate", "evaluate", "prepare", "report", "split", "train", "train"]
    assert all(run.data.params and run.data.metrics and run.info.status == "FINISHED" for run in copied_runs())
    run, curve = curve_of("train motifs a_b% seed 0")
    assert curve == [(line["epoch"], line["val"]) for line in read_history(study.runs[1].folder)]
    assert run.data.params["settings.beta_r"] == "1.0"


def test_a_run_is_shown_while_it_trains(study):
    folder = study.runs[0].folder
    history, finished = read_history(folder), (folder / "train.json").rename(folder / "later")
    write_history(folder, history[:1])
    copy_records()
    run, curve = curve_of("train motifs erm seed 0")
    assert (run.info.status, len(curve)) == ("RUNNING", 1)

    write_history(folder, history)
    finished.rename(folder / "train.json")
    assert copy_records() == (1, [])
    run, curve = curve_of("train motifs erm seed 0")
    assert (run.info.status, len(curve)) == ("FINISHED", 2)


def test_a_copy_cut_short_is_completed(study, monkeypatch):
    real = MlflowClient.set_terminated

    def fail_at_training(client, run_id, *arguments):
        if client.get_run(run_id).info.run_name == "train motifs erm seed 0":
            raise ConnectionError
        real(client, run_id, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(MlflowClient, "set_terminated", fail_at_training)
        with pytest.raises(ConnectionError):
            copy_records()
    copy_records()
    run, curve = curve_of("train motifs erm seed 0")
    assert (run.info.status, len(curve), len(copied_runs())) == ("FINISHED", 2, 6)


def test_a_damaged_record_is_named_and_the_rest_are_copied(study):
    (study.runs[0].folder / "evaluate.json").write_text("{")
    copied, (problem,) = copy_records()
    assert copied == 5
    assert "evaluate.json is damaged" in problem


def test_a_server_that_is_down_is_named_without_its_password(study, monkeypatch):
    with socket.socket() as reserved:  # bound but not listening, so it refuses
        reserved.bind(("127.0.0.1", 0))
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://me:secret@127.0.0.1:{reserved.getsockname()[1]}")
        with pytest.raises(UserError, match="MLFLOW_TRACKING_URI") as refusal:
            sync()
    assert "secret" not in str(refusal.value)
