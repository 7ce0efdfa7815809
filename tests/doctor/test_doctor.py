"""`graphshift doctor`, without a cluster. tests/workflow/test_slurm.py tries it on one."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from typer.testing import CliRunner

from graphshift.cli.main import app
from graphshift.doctor import copies, data, machine
from graphshift.doctor.profile import slurm_requests
from graphshift.errors import UserError
from graphshift.project import init
from graphshift.study.selection import select_study
from tests.projects import params_with, plan_with

without_gpu = pytest.mark.skipif(torch.cuda.is_available(), reason="CUDA works here")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    init(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    (tmp_path / "params.yaml").write_text(params_with())
    monkeypatch.setattr(data, "load_selected", lambda config: (None, select_study(plan_with().study, {})))
    return tmp_path


def doctor(*options, status):
    result = CliRunner().invoke(app, ["doctor", *options], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def test_a_new_project_is_healthy():
    output = doctor(status=0)
    assert all(f"ok      {subject}:" in output for subject in ("Python", "study", "motifs"))
    assert "Outdated" not in output


@without_gpu
def test_a_gpu_that_does_not_work_is_a_problem(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    assert "--torch cu126" in doctor(status=1)


def test_a_package_that_is_absent_or_too_old_is_named(monkeypatch):
    monkeypatch.setattr(machine.metadata, "requires", lambda _: ["numpy>=999", "no-such", "spacy; extra == 'text'"])
    output = doctor(status=1)
    assert "numpy>=999" in output
    assert "no-such (absent)" in output
    assert "spacy" not in output


def test_a_full_disk_is_a_problem(monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**8))
    assert "problem disk: Only 0.1 GB" in doctor(status=1)


def test_a_download_is_announced_and_a_damaged_mirror_is_a_problem(project, monkeypatch):
    study = plan_with({"studies/tiny/datasets": ["molhiv"], "studies/tiny/model": {}}).study
    monkeypatch.setattr(data, "load_selected", lambda config: (None, study))
    monkeypatch.setenv("GRAPHSHIFT_MIRROR", str(project))
    assert "It will be downloaded from" in doctor(status=0)
    (project / "ogbg_molhiv/raw").mkdir(parents=True)
    (project / "ogbg_molhiv/raw/edge.csv.gz").write_text("half a file")
    assert "edge.csv.gz has the wrong checksum" in doctor(status=1)
    assert not (project / "downloads").exists()


def test_an_outdated_copy_is_named_and_an_edited_one_is_not(project, tmp_path_factory, monkeypatch):
    name, shipped = "profiles/slurm/config.yaml", tmp_path_factory.mktemp("shipped")
    shutil.copytree(project, shipped, dirs_exist_ok=True)
    monkeypatch.setattr(copies, "PIPELINE", shipped)
    released = (Path(copies.__file__).with_name("earlier") / copies.EARLIER[name]).read_text()
    (shipped / name).write_text(released + "new-setting: 1\n")

    (project / name).write_text(released.replace("jobs: 32", "jobs: 8"))
    assert f"cp {shipped / name} {name}" in doctor(status=0)
    (project / name).write_text(released.replace("jobs: 32", "jobs: 8") + "new-setting: 1\n")
    assert "Outdated" not in doctor(status=0)


def test_a_profile_is_read_as_snakemake_reads_it(project):
    assert slurm_requests("profiles/default") == []
    building, training = slurm_requests("slurm")
    assert (building["runtime"], building.get("gres"), training["gres"]) == (120, None, "gpu:1")
    with pytest.raises(UserError, match="no profile 'slrum'"):
        slurm_requests("slrum")
    (project / "slurm/config.yaml").write_text("executor: [")
    with pytest.raises(UserError, match="cannot read"):
        slurm_requests("slurm")
