import tomllib
from importlib.metadata import version
from pathlib import Path

import yaml
from typer.testing import CliRunner

from graphshift.cli.main import app
from graphshift.settings.shipped import shipped_studies
from tests.projects import ROOT, params_with


def said(*arguments):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    return " ".join(result.output.split())


def test_the_version_is_the_same_everywhere():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert said("--version") == f"graphshift {version('graphshift')}" == f"graphshift {declared}"
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == declared


def test_list_says_what_each_study_is_for_and_opens_no_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outside = said("list")
    assert all(f"{name} {study.description}" in outside for name, study in shipped_studies().items())
    assert "(980 runs)" in outside
    Path("params.yaml").write_text(params_with({"datasets/motifs": {"base": "file", "path": "gone.csv"}}))
    assert "tiny (2 runs)" in said("list")
