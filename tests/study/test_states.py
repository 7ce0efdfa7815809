"""What the records, the report and `status` say of runs that crash, are killed or still train."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from typer.testing import CliRunner

from graphshift.cli.main import app
from graphshift.errors import UserError
from graphshift.methods.cvg import CVG
from graphshift.report.build import build_report
from graphshift.stages.evaluate import evaluate
from graphshift.stages.train import train
from graphshift.study.attempts import attempt, record_kills, require_no_local_job, started_record
from graphshift.study.markers import markers_in
from graphshift.study.pace import START_UP_SECONDS, Standing
from graphshift.study.processes import Process
from graphshift.study.progress_bar import bar_text
from graphshift.study.records import MODEL, find_record, write_history
from graphshift.study.states import state_of
from tests.projects import build_data, params_with, plan_with
from tests.report.reading import read_csv


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("params.yaml").write_text(params_with())
    monkeypatch.setattr("graphshift.study.selection.load_plan", lambda name: plan_with())  # spares a subprocess
    build_data(study := plan_with().study)
    return study


@pytest.fixture
def job():
    """Another process, which lives until it is killed."""
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        started = psutil.Process(process.pid).create_time()
        yield Process.own().model_copy(update={"pid": process.pid, "started": started, "slurm_job": None})
        process.kill()


def status(*options):
    return CliRunner().invoke(app, ["status", *options], catch_exceptions=False).output


def test_a_crash_is_failed_everywhere_until_another_attempt_succeeds(study, monkeypatch):
    sound, crashing = study.runs
    train(sound), evaluate(sound)
    with monkeypatch.context() as patch:
        patch.setattr(CVG, "start_epoch", lambda self, epoch: 1 / (2 - epoch))
        with pytest.raises(ZeroDivisionError):
            train(crashing)
    failed, error = started_record(crashing), "ZeroDivisionError: division by zero"
    assert (failed.status, failed.details["error"]) == ("failed", error)

    build_report(study)
    assert [(row["status"], row["reason"]) for row in read_csv(study.folder / "runs.csv")][1] == ("failed", error)
    assert f"motifs cvg seed 0: failed ({error})" in (study.folder / "table.md").read_text()
    assert not markers_in(study.folder)
    facts = json.loads(status("--json"))
    assert [facts[key] for key in ("finished", "running", "failed", "waiting")] == [1, 0, 1, 0]
    assert facts["failures"] == [{"run": str(crashing), "error": error, "log": f"logs/{crashing.folder}/train.log"}]

    assert (train(crashing).id, state_of(crashing).status) == (failed.id, "waiting")
    evaluate(crashing)
    assert "2 finished." in status()


def test_a_crash_before_the_first_epoch_or_in_scoring_is_recorded_too(study):
    run = study.runs[0]
    split = (run.cell.dataset.split_folder / "split.safetensors").rename("away")
    with pytest.raises(UserError):
        train(run)
    assert "split.safetensors is missing" in state_of(run).reason

    split.rename(run.cell.dataset.split_folder / "split.safetensors")
    train(run)
    (run.folder / MODEL).write_text("spoilt")
    with pytest.raises(UserError):
        evaluate(run)
    assert (state_of(run).status, state_of(run).log.name) == ("failed", "evaluate.log")


def test_a_live_run_is_not_started_twice_and_a_killed_one_is_told_from_it(study, job):
    run = study.runs[0]
    job.take(run)
    for start in (lambda: train(run), lambda: require_no_local_job(study)):
        with pytest.raises(UserError, match=f"is being worked on by process {job.pid}"):
            start()
    record_kills(study)
    assert f"0 of 2 epochs, in process {job.pid}" in status()

    (process := psutil.Process(job.pid)).send_signal(signal.SIGKILL)
    process.wait()
    assert "motifs erm seed 0: it was killed" in status()
    record_kills(study)
    assert started_record(run).status == "failed"
    assert train(run).status == "finished"


def test_the_bar_counts_no_failure_from_before_its_workflow(study, job):
    killed, crashing = study.runs
    job.take(killed)
    job_process = psutil.Process(job.pid)
    job_process.kill(), job_process.wait()
    with pytest.raises(ZeroDivisionError), attempt(crashing):
        raise ZeroDivisionError
    assert bar_text(Standing(study), since=job.started).endswith("0 of 2 runs, 2 failed")

    restart = time.time()
    assert bar_text(Standing(study), since=restart).endswith("0 of 2 runs")
    with pytest.raises(ZeroDivisionError), attempt(crashing):
        raise ZeroDivisionError
    assert bar_text(Standing(study), since=restart).endswith("0 of 2 runs, 1 failed")


@pytest.mark.parametrize(
    ("squeue", "is_alive"),
    [
        ("echo 7", True),
        ("true", False),
        ("echo 'Invalid job id specified' >&2; exit 1", False),
        ("echo 'Unable to contact slurm controller' >&2; exit 1", True),
    ],
)
def test_slurm_is_asked_of_a_job_on_another_machine(squeue, is_alive, tmp_path, monkeypatch):
    (tmp_path / "squeue").write_text(f"#!/bin/sh\n{squeue}\n")
    (tmp_path / "squeue").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert Process(host="another", pid=1, started=0, slurm_job="7").is_alive() == is_alive


def test_the_time_left_follows_the_pace_so_far(study, job):
    study = plan_with({"studies/tiny/seeds": 2, "studies/tiny/methods": ["erm"]}).study
    assert Standing(study).seconds_left() is None
    done, running = study.runs
    train(done), evaluate(done)
    record = find_record(done.folder, "train")
    record.metrics["train_seconds"], record.ended = 100, record.started + 120
    record.write(done.folder / "train.json")
    assert Standing(study).seconds_left() == pytest.approx(2 * START_UP_SECONDS + 120)

    record.details["resumes"] = 1
    record.write(running.folder / "run.json")
    write_history(running.folder, [{"epoch": 1, "train_seconds": 200}])
    job.take(running)
    assert Standing(study).seconds_left() == pytest.approx(2 * START_UP_SECONDS + (60 + 200) / 2)
    assert bar_text(Standing(study)) == f" 75% |{'█' * 15:20}| 1 of 2 runs, about 2.3 min left"


def test_a_cheap_method_is_not_expected_to_take_as_long_as_a_costly_one(study):
    costly = next(run for run in study.runs if run.cell.method == "cvg")
    train(costly), evaluate(costly)
    record = find_record(costly.folder, "train")
    record.metrics["train_seconds"], record.ended = 100, record.started + 120
    record.write(costly.folder / "train.json")
    assert Standing(study).seconds_left() == pytest.approx(2 * START_UP_SECONDS + 120 / 3)
