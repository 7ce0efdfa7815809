"""Only what a change touches is trained again, whichever front end is used."""

import shutil

import pytest

from graphshift.keys.digests import PACKAGE
from tests.projects import ROOT
from tests.workflow.driving import Project

pytestmark = pytest.mark.slow

SNAKEMAKE, DVC = ("snakemake", "--cores", "1"), ("dvc", "repro")
both_front_ends = pytest.mark.parametrize(("front", "other"), [(SNAKEMAKE, DVC), (DVC, SNAKEMAKE)], ids=["smk", "dvc"])


@both_front_ends
def test_a_change_retrains_what_it_touches_and_no_more(project, front, other, tmp_path):
    source = shutil.copytree(PACKAGE, tmp_path / "source" / "graphshift")
    project.environment["PYTHONPATH"] = str(source.parent)
    shutil.copy(ROOT / "Snakefile", project.folder)  # as in a checkout
    shutil.copytree(ROOT / "workflow", project.folder / "workflow")
    remote = tmp_path / "remote"
    project.run("dvc", "remote", "add", "--default", "folder", str(remote))

    assert project.trained_by(*front) == ["cvg/0", "erm/0"]
    assert project.trained_by(*other) == []
    first_rows, first_commit = project.rows(), project.commit()

    project.set({"methods/cvg/beta_r": 0.5})
    assert project.trained_by(*front) == ["cvg/0"]
    assert project.rows()[1]["path"] != first_rows[1]["path"]

    project.set()  # every run exists, and yet the report is stale
    assert project.trained_by(*front) == []
    assert project.rows() == first_rows

    with (source / "stages/evaluate.py").open("a") as stage:
        stage.write("\nUNUSED = 1\n")
    scored = [project.record(row, "evaluate")["id"] for row in first_rows]
    assert project.trained_by(*front) == []
    assert not {project.record(row, "evaluate")["id"] for row in first_rows} & set(scored)
    shutil.copy(PACKAGE / "stages/evaluate.py", source / "stages")

    with (source / "methods/cvg.py").open("a") as method:
        method.write("\nUNUSED = 1\n")
    with (source / "methods/erm.py").open("a") as method:
        method.write("\n# only a comment\n")
    assert project.trained_by(*front) == ["cvg/0"]
    shutil.copy(PACKAGE / "methods/cvg.py", source / "methods")

    project.set({"studies/tiny/seeds": [0, 1]})
    assert project.trained_by(*front) == ["cvg/1", "erm/1"]
    project.commit()
    project.run("dvc", "push")

    project.run("git", "clone", ".", str(tmp_path / "clone"))
    clone = Project(tmp_path / "clone", project.environment)
    clone.run("dvc", "pull")
    for record in clone.folder.glob("runs/*/*/*/*/*.json"):
        record.touch()  # a pull may write the runs after the report
    assert clone.trained_by(*front) == []
    assert clone.run("git", "status", "--porcelain") == ""
    assert clone.rows() == project.rows()
    clone.set({"methods/cvg/beta_r": 0.25})
    assert clone.trained_by(*front) == ["cvg/0"]

    project.run("git", "checkout", first_commit)
    project.run("dvc", "checkout")
    assert project.trained_by(*front) == []
    assert project.rows() == first_rows


def test_tuning_under_dvc_runs_only_the_new_trials_and_tests_only_the_winner(project):
    study = {"studies/tiny/methods": ["erm"], "studies/tiny/seeds": [0, 1]}
    project.set(study | {"studies/tiny/tuning": {"trials": 2}})
    assert project.trained_by(*DVC) == ["erm/0", "erm/0", "erm/1"]
    evaluated = sorted(str(path.parent.relative_to(project.folder)) for path in project.folder.rglob("evaluate.json"))
    assert evaluated == [row["path"] for row in project.rows()]

    project.set(study | {"studies/tiny/tuning": {"trials": 3}})
    assert project.trained_by(*SNAKEMAKE).count("erm/0") == 1
    assert "Nothing to be done" in project.run(*SNAKEMAKE)
