import contextlib
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest
import yaml
from dvc.repo import Repo
from dvc.utils.hydra import apply_overrides

from graphshift.errors import UserError
from graphshift.project import init
from graphshift.tracking.dvc_context import dvc_warnings
from graphshift.tracking.dvc_record import files_to_keep, record_outputs
from tests.projects import ROOT

THEIRS = {
    "data/a/prepare.json": "a",
    "runs/a/0/train.json": "theirs",
    "results/theirs/table.md": "theirs",
    "results/both/table.md": "old",
    "results/both/figures/old.svg": "old figure",
    "results/both/.complete-old": "",
}
OURS = {"runs/a/1/train.json": "ours", "results/both/table.md": "newer", "results/both/.complete-new": ""}


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def workspace():
    files = (file for top in ("data", "runs", "results") for file in Path(top).rglob("*") if file.is_file())
    return {file.as_posix(): file.read_text() for file in files}


def dvc(action, **options):
    with Repo() as repo:
        getattr(repo, action)(**options)


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """Of a project that has pushed its results. Nothing is pulled yet."""
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", str(tmp_path / "site"))
    init(tmp_path / "first")
    with contextlib.chdir(tmp_path / "first"):
        with Path(".dvc/config").open("a") as config:
            config.write(f"    remote = store\n['remote \"store\"']\n    url = {tmp_path / 'remote'}\n")
        write(THEIRS)
        record_outputs()
        dvc("push")
    ignored = shutil.ignore_patterns("data", "runs", "results", "cache", "tmp", ".git")
    monkeypatch.chdir(shutil.copytree(tmp_path / "first", tmp_path / "clone", ignore=ignored))
    subprocess.run(["git", "init", "--quiet"], check=True)


def test_a_partial_clone_adds_to_the_record_and_drops_nothing(clone, monkeypatch):
    recorded = Path("dvc.lock").read_text()
    record_outputs()
    assert Path("dvc.lock").read_text() == recorded

    dvc("pull", targets=["results/both"])
    shutil.rmtree("results/both")
    write(OURS)
    record_outputs()
    dvc("push")
    monkeypatch.setenv("DVC_STAGE", "data")
    assert "records more files in data/ and runs/ and results/" in dvc_warnings()[0]
    dvc("pull")
    assert workspace() == {name: text for name, text in THEIRS.items() if "both" not in name} | OURS
    assert dvc_warnings() == []

    merged = Path("dvc.lock").read_text()
    dvc("commit", force=True)  # DVC's own record of the same files
    assert Path("dvc.lock").read_text() == merged


def test_without_the_list_of_recorded_files_the_record_is_left_alone(clone, tmp_path):
    shutil.rmtree(tmp_path / "remote")
    recorded = Path("dvc.lock").read_text()
    write(OURS)
    with pytest.raises(UserError, match=r"which files dvc\.lock records"):
        record_outputs()
    assert Path("dvc.lock").read_text() == recorded


def test_half_a_report_does_not_replace_a_whole_one_that_was_not_pulled():
    whole = {("s", ".complete-1"), ("s", "table.md"), ("s", "plots", "seeds.csv")}
    assert files_to_keep(whole | {("t", "table.md")}, {("s", "table.md"), ("t", "table.md")}) == whole


def test_an_experiment_warns_where_an_anchor_swallows_its_change(tmp_path, monkeypatch):
    def width_after_the_change(params):
        shutil.copy(params, "params.yaml")
        apply_overrides("params.yaml", ["studies.quick.model.width=32"])
        return yaml.safe_load(Path("params.yaml").read_text())["studies"]["quick"]["model"]["width"]

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DVC_STAGE", "report")
    monkeypatch.setenv("DVC_EXP_NAME", "some-name")
    assert (width_after_the_change(ROOT / "params.yaml"), dvc_warnings()) == (32, [])

    with tarfile.open(ROOT / "tests/upgrades/4207540.tar.xz") as archive:
        archive.extractall("released", filter="data")
    assert width_after_the_change("released/shipped/params.yaml") == 64
    assert "&motif-network (line" in dvc_warnings()[0]
    monkeypatch.delenv("DVC_EXP_NAME")
    assert dvc_warnings() == []
