"""The commands of docs/dvc-and-mlflow.md, in the order of the page."""

import json
import os
import re
import signal
import socket
import time

import pytest
import requests

from tests.projects import ROOT
from tests.workflow.driving import Project

PAGE = (ROOT / "docs/dvc-and-mlflow.md").read_text()
SMALLER = {"[spmotif-0.9]": "[spmotif-tiny]", "[erm, cvg]": "[erm]", "[0, 1, 2]": "[0]", "epochs: 20": "epochs: 1"}


def edit(file, changes):
    text = file.read_text()
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new)
    file.write_text(text)


def found_by_the_ui(project, command, filters):
    """The runs that the server of `mlflow ui` answers each filter with."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    project.environment |= {"MLFLOW_PORT": str(port), "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    server = project.start("bash", "-c", command, start_new_session=True)
    session = requests.Session()
    session.trust_env = False  # no proxy

    def search(text):
        query = {"experiment_ids": ["1"], "filter": text}
        answer = session.post(f"http://127.0.0.1:{port}/api/2.0/mlflow/runs/search", json=query, timeout=120)
        answer.raise_for_status()
        return answer.json().get("runs", [])

    try:
        while server.poll() is None:
            try:
                return [search(text) for text in filters]
            except requests.ConnectionError:
                time.sleep(0.5)
        raise AssertionError(server.communicate()[0])
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.communicate()


@pytest.mark.slow
def test_the_commands_of_the_manual_do_what_it_says(project, tmp_path):
    text = PAGE.replace("paper", "smoke").replace("/some/folder", str(tmp_path / "remote"))
    record, other_study, experiment, temporary, ui, sync = re.findall(r"```sh\n(.*?)```", text, re.DOTALL)
    (params := project.folder / "params.yaml").write_text((ROOT / "params.yaml").read_text())
    edit(params, SMALLER | {"mlflow: true": "mlflow: false"})

    assert "warning" not in project.run("bash", "-ec", record)
    project.run("git", "clone", ".", str(tmp_path / "clone"))
    clone = Project(tmp_path / "clone", project.environment)
    clone.run("dvc", "pull", "results")
    assert clone.rows("quick") == project.rows("quick")

    output = project.run("bash", "-ec", other_study)
    assert "gives the figures of 'quick', which params.yaml names. For these: dvc metrics show results/smoke/" in output
    assert "spmotif-tiny/cvg/test" in output

    earlier = project.trainings()
    assert "spmotif-tiny/erm/val" in project.run(
        "bash", "-ec", experiment.replace("metrics diff", "metrics diff --all")
    )
    assert earlier.items() < project.trainings().items()
    settings = project.record(*project.rows("quick"))["params"]
    assert (settings["model"]["width"], settings["training"]["lr"]) == (32, 0.003)
    page = (project.folder / "dvc_plots/index.html").read_text()
    assert all(text in page for text in ("Test score of each seed", '"rev": "HEAD"', '"rev": "workspace"'))

    edit(params, {"mlflow: false": "mlflow: true"})
    assert project.trained_by("bash", "-ec", temporary) == []
    project.run("bash", "-ec", sync)
    filters = re.findall(r"^\| `((?:tags|attributes)\..*?)` \|", PAGE.replace("spmotif-0.9", "spmotif-tiny"), re.M)
    (quick,), (cvg,), unused, failed, (tried, reported) = found_by_the_ui(
        project, ui, [*filters, "tags.study.mine = 'experiment' and tags.dvc_experiment != ''"]
    )
    assert {"key": "model.width", "value": "32"} in quick["data"]["params"]
    assert cvg["info"]["run_name"] == "train spmotif-tiny cvg seed 0"
    assert sorted(run["info"]["run_name"] for run in unused) == ["report mine", *["train spmotif-tiny erm seed 0"] * 2]
    assert failed == []
    reported, tried = sorted((tried, reported), key=lambda run: run["info"]["run_name"])
    assert {"key": "training.lr", "value": "0.003"} in tried["data"]["params"]
    summary = project.folder / "mlruns/1" / reported["info"]["run_id"] / "artifacts/summary.json"
    assert json.loads(summary.read_text())["runs/finished"] == 1
