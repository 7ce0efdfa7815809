"""The chemist's two commands."""

import csv
import json
import os
import signal

import pytest

import graphshift
from graphshift.errors import UserError
from tests.molecules import write_molecules
from tests.workflow.driving import Project


@pytest.mark.slow
def test_fit_survives_a_kill_and_its_model_predicts(tmp_path):
    home, out = Project(tmp_path), Project(tmp_path / "my fit")
    write_molecules(tmp_path / "assay $1.csv")
    fit = ("graphshift", "fit", "assay $1.csv", "--target", "y", "--out", "my fit", "--environment", "assay")
    fit += ("--seeds", "1", "--epochs", "4", "--cores", "1")
    process = home.start(*fit, start_new_session=True)
    out.await_epoch(process, 1)
    with pytest.raises(UserError, match="Another fit is at work"):
        graphshift.fit(tmp_path / "assay $1.csv", target="y", out=out.folder, overwrite=True)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    assert "other data or options" in home.run(*fit, "--split", "random", status=2)

    assert "The model is" in home.run(*fit)
    assert [row["method"] for row in out.rows("fit")] == ["forest", "erm", "gsn", "cvg", "groupdro", "ensemble"]
    assert "Test error by novelty" in (out.folder / "report.html").read_text()
    assert "holds a model already" in home.run(*fit, status=2)

    home.run("graphshift", "predict", "my fit/model", "assay $1.csv", "--out", "predictions.csv")
    with (tmp_path / "predictions.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert sum(row["prediction"] == row["y"] for row in rows) > 0.95 * len(rows)

    earlier = out.trainings()
    home.run(*fit, "--methods", "erm", "--overwrite")
    assert json.loads((out.folder / "model/model.json").read_text())["method"] == "erm"
    assert len(list(out.folder.glob("model/member-*"))) == 1
    assert out.trainings() == earlier


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": ["erm", "cgv"]}, "--methods: 'cgv' is not among the methods. Did you mean 'cvg'"),
        ({"target": "why"}, "has no column 'why'"),
        ({"split": "group:y"}, "split"),
        ({"smile": "smiles"}, "Did you mean 'smiles'"),
    ],
)
def test_a_bad_request_is_refused_before_anything_is_written(options, message, tmp_path):
    write_molecules(tmp_path / "a.csv")
    with pytest.raises(UserError, match=message):
        graphshift.fit(tmp_path / "a.csv", out=tmp_path / "out", **{"target": "y"} | options)
    assert not (tmp_path / "out").exists()


def test_a_folder_of_other_files_is_never_written_to(tmp_path):
    write_molecules(tmp_path / "a.csv")
    with pytest.raises(UserError, match="is not from `graphshift fit`"):
        graphshift.fit(tmp_path / "a.csv", target="y", out=tmp_path, overwrite=True)
    assert [file.name for file in tmp_path.iterdir()] == ["a.csv"]
