"""graphshift installed outside its checkout. The new environment borrows its other packages from this one."""

import shutil
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest

from graphshift.errors import UserError
from graphshift.project import init
from tests.projects import ROOT
from tests.workflow.driving import Project

MAIN_LIBRARIES = "dvc mlflow numpy ogb pandas rdkit scikit-learn scipy snakemake torch-geometric"


def test_init_replaces_nothing(tmp_path):
    (tmp_path / "params.yaml").write_text("mine")
    with pytest.raises(UserError, match=r"already has params\.yaml"):
        init(tmp_path)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("params.yaml", "mine")]


def test_the_main_libraries_may_be_no_older_than_the_series_that_is_tested():
    ranges = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    lowest = dict(each.split(">=") for each in ranges)
    pinned = dict(
        line.split("==") for line in (ROOT / "envs/requirements.txt").read_text().splitlines() if "==" in line
    )
    for name in MAIN_LIBRARIES.split():
        assert lowest[name].split(".")[:2] == pinned[name].split(".")[:2], name


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_init_and_the_smoke_study_work_from(origin, tmp_path):
    home, environment, source = Project(tmp_path), tmp_path / "environment", tmp_path / "source"
    home.environment.pop("PYTHONPATH", None)
    for name in Project(ROOT, home.environment).run("git", "ls-files", "-co", "--exclude-standard").splitlines():
        if (ROOT / name).is_file():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, source / name)
    pip = (sys.executable, "-m", "pip", "--quiet")
    if origin == "wheel":
        home.run(*pip, "wheel", "--no-deps", str(source))
        (wanted,) = map(str, tmp_path.glob("*.whl"))
    else:
        repository = Project(source, home.environment)
        repository.run("git", "init")
        repository.commit()
        wanted = f"git+{source.as_uri()}"

    home.run(sys.executable, "-m", "venv", "--without-pip", str(environment))
    home.run(*pip, "--python", str(environment / "bin/python"), "install", "--no-deps", wanted)
    shutil.rmtree(source)
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    python = str(environment / "bin/python")
    assert Path(home.run(python, "-c", "import graphshift; print(graphshift.__file__)")).is_relative_to(packages)

    home.run(str(environment / "bin/graphshift"), "init", "new")
    project = Project(tmp_path / "new", home.environment)
    project.run(python, "-m", "snakemake", "--cores", "1", "--config", "study=smoke")
    assert [row["status"] for row in project.rows("smoke")] == ["finished", "finished"]
