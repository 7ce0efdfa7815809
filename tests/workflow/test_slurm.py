"""The Slurm profile, on a real Slurm.

GRAPHSHIFT_SLURM_SANDBOX names a script that takes `up`, `exec COMMAND` and `down`, and whose cluster has one node
with eight cores and two GPUs, in the partitions `cpu` and `gpu`. The GPUs may be stand-ins with no CUDA behind them.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from importlib.resources import files
from pathlib import Path

import numpy as np
import psutil
import pytest
import torch
import yaml

from graphshift.planning.planner import make_plan
from graphshift.settings.params import parse_params
from graphshift.stages.train import train
from graphshift.study.records import read_history
from tests.projects import build_data, run_all
from tests.workflow.cluster_manual import smoke, typed
from tests.workflow.driving import Project, finished

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("slurm")]

IMPATIENT = {"slurm-init-seconds-before-status-checks": 1, "seconds-between-status-checks": 1}
SITE = """
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
PartitionName=urgent Nodes=ALL PriorityTier=2
PartitionName=short Nodes=ALL MaxTime=30
"""


@pytest.fixture(scope="module")
def cluster():
    """The words that put a command on the cluster's login node."""
    if not (sandbox := os.environ.get("GRAPHSHIFT_SLURM_SANDBOX")):
        pytest.skip("GRAPHSHIFT_SLURM_SANDBOX is not set")
    if not shutil.which("slurmctld") or os.geteuid() != 0:
        pytest.skip("the Slurm sandbox needs root and slurmctld")
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)  # noqa: PTH101
        command = ("env", f"SLURM_TEST_DIR={folder}", f"SLURM_TEST_NS=graphshift-{os.getpid()}", sandbox)
        try:
            subprocess.run([*command, "up"], check=True)
            add_lines = 'echo "$0" >> "$SLURM_CONF" && scontrol reconfigure'
            subprocess.run([*command, "exec", "sh", "-c", add_lines, SITE], check=True)
            yield (*command, "exec")
        finally:
            subprocess.run([*command, "exec", "scancel", "--me"], check=False)
            subprocess.run([*command, "down"], check=False)


@pytest.fixture
def project(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    project.environment["GRAPHSHIFT_ALLOW_CPU"] = "1"
    return project


def edit_profile(text=None, gpu_partition="gpu", **changes):
    """As the manual asks, in the lines marked SITE."""
    text = text or Path("slurm/config.yaml").read_text()
    text = text.replace("# slurm_partition: cpu", "slurm_partition: cpu")
    text = text.replace("# slurm_partition: gpu # SITE", f"slurm_partition: {gpu_partition} #")
    Path("slurm/config.yaml").write_text(yaml.safe_dump(yaml.safe_load(text) | IMPATIENT | changes))


def planned():
    return make_plan(parse_params(Path("params.yaml").read_bytes())).study


def jobs_of(project, cluster, fields):
    listing = project.run(*cluster, "squeue", "--noheader", "--states=all", "--sort=i", f"--format=%Z|{fields}")
    return [line.split("|", 1)[1] for line in listing.splitlines() if line.startswith(f"{project.folder}|")]


def until(condition):
    deadline = time.monotonic() + 600
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def held_after_an_epoch(run):
    """The process and the Slurm job that train a run, stopped so that the run cannot end while the test acts."""
    epochs = len(read_history(run.folder))
    until(lambda: len(read_history(run.folder)) > epochs + 1)
    note = json.loads((run.log_folder / "process.json").read_text())
    (process := psutil.Process(note["pid"])).suspend()
    return process, note["slurm_job"]


@pytest.mark.skipif(torch.cuda.is_available(), reason="CUDA works here")
def test_a_wrong_partition_and_a_gpu_that_does_not_work_are_explained(project, cluster):
    project.set(smoke(methods=["erm"]))
    shipped = Path("slurm/config.yaml").read_text()
    edit_profile(shipped, gpu_partition="a100")
    for command, status in (("doctor", 1), ("start", 2)):
        output = project.run(*cluster, *typed(command), status=status)
        assert "refuses the jobs with a GPU:" in output
        assert "sbatch: error: invalid partition specified: a100" in output
        assert "refuses the jobs without" not in output
    assert jobs_of(project, cluster, "%i") == []

    edit_profile(shipped, retries=0)
    del project.environment["GRAPHSHIFT_ALLOW_CPU"]
    assert "problem torch: There is a GPU, but" in project.run(*cluster, *typed("doctor on a GPU"), status=1)
    failure = project.run(*cluster, *typed("start"), status=1).split("error: train failed for runs/motifs/erm/")[1]
    assert "ended as FAILED" in failure.splitlines()[0]
    assert "--torch cu126" in failure.splitlines()[2]
    assert [row["status"] for row in project.rows("smoke")] == ["failed"]
    _, building, training = (job.split() for job in jobs_of(project, cluster, "%P %b"))
    assert (building, training[0]) == (["cpu", "N/A"], "gpu")
    assert training[1].endswith("gpu:1")


def test_a_run_outlasts_a_logout_a_preemption_a_time_limit_and_a_cancel(project, cluster, tmp_path, monkeypatch):
    unbroken = Project.laid_out(tmp_path / "unbroken")
    for each, stages in ((unbroken, run_all), (project, build_data)):
        each.set(smoke(methods=["erm"], training={"epochs": 200}))
        monkeypatch.chdir(each.folder)
        stages(study := planned())
    (run,) = study.runs
    edit_profile(gpu_partition="short", retries=1)

    snakemake = int(project.run(*cluster, *typed("start detached", "echo $!")))
    process, first = held_after_an_epoch(run)
    assert "SLURM_CONF" in process.environ()
    os.kill(snakemake, signal.SIGKILL)
    assert f"in Slurm job {first}" in project.run(*cluster, *typed("status"))
    project.run(*cluster, *typed("unlock"))
    assert f"scancel {first}\n" in project.run(*cluster, *typed("start"), status=2)
    project.run(*cluster, "scancel", first)
    until(lambda: not project.run(*cluster, "squeue", "--noheader"))

    workflow = project.start(*cluster, *typed("start"))
    held_after_an_epoch(run)
    project.run(*cluster, "srun", "--partition=urgent", "--gres=gpu:2", "--exclusive", "true")
    project.run(*cluster, "scontrol", "update", f"JobId={held_after_an_epoch(run)[1]}", "EndTime=now+2")
    until(lambda: "TIMEOUT" in jobs_of(project, cluster, "%T") or time.sleep(1))
    project.run(*cluster, "scancel", held_after_an_epoch(run)[1])  # only this costs the one retry
    assert re.findall(r"^error: (\w+) failed.* as (\w+)", finished(workflow), re.M) == [("train", "CANCELLED")]

    jobs = [job.split() for job in jobs_of(project, cluster, "%P %T %m %l") if job.startswith("short")]
    assert [job[1] for job in jobs] == ["CANCELLED", "PREEMPTED", "TIMEOUT", "CANCELLED", "COMPLETED"]
    assert [job[2] for job in jobs] == ["3000M"] * 4 + ["6000M"]
    assert jobs[-1][3] == "30:00"
    (row,) = project.rows("smoke")
    record = project.record(row)
    assert record["details"]["resumes"] == 4
    if record["provenance"]["device"] == "cpu":
        assert row["gpu_unusable"] == "True"
        np.testing.assert_array_equal(project.logits(row), unbroken.logits(row))


def test_four_runs_share_one_gpu_under_the_first_releases_profile(project, cluster):
    edit_profile((files("graphshift.doctor") / "earlier/slurm-profile.txt").read_text())
    project.set(smoke(methods=["erm"], seeds=4, training={"epochs": 200}))
    build_data(study := planned())
    trained = train(study.runs[0])  # and not evaluated, so this member of the group starts with another rule
    project.run(*cluster, *typed("share a GPU"))

    rows = project.rows("smoke")
    assert project.record(rows[0])["ended"] == trained.ended
    (job,) = {project.record(row, "evaluate")["provenance"]["slurm_job"] for row in rows}
    assert len(rows) == 4
    allocation = project.run(*cluster, "scontrol", "show", "job", job).replace("gres/", "gres:").split()
    assert {"TresPerNode=gres:gpu:1", "NumCPUs=4"} <= set(allocation)
    records = [project.record(row) for row in rows[1:]]
    assert max(record["started"] for record in records) < min(record["ended"] for record in records)


def test_dvc_sends_a_tuned_study_to_slurm(project, cluster):
    edit_profile()
    project.set(smoke(methods=["erm"], seeds=[0, 1], tuning={"trials": 2}))
    build_data(planned())
    assert project.trained_by(*cluster, *typed("start through DVC")) == ["erm/0", "erm/0", "erm/1"]
    assert all("slurm_job" in project.record(row)["provenance"] for row in project.rows("smoke"))
