"""The chemist's two commands."""

import csv
import json
import shutil
from pathlib import Path

import psutil
import pytest
from rdkit import Chem

import graphshift
from graphshift.errors import UserError
from graphshift.planning.planner import make_plan
from graphshift.settings.params import parse_params
from graphshift.stages import data
from graphshift.study.markers import remove_markers
from tests.molecules import write_molecules
from tests.user_files import molecules, write_table
from tests.workflow.driving import Project


@pytest.mark.slow
def test_fit_survives_a_kill_and_its_model_predicts(tmp_path):
    home, out = Project(tmp_path), Project(tmp_path / "my fit")
    write_molecules(tmp_path / "assay $1.csv")
    fit = ("graphshift", "fit", "assay $1.csv", "--target", "y", "--out", "my fit", "--environment", "assay")
    fit += ("--seeds", "1", "--epochs", "4", "--cores", "1", "--split", "scaffold,val_share=0.45")
    process = home.start(*fit, start_new_session=True)
    out.await_epoch(process, 1)
    with pytest.raises(UserError, match="Another fit is at work"):
        graphshift.fit(tmp_path / "assay $1.csv", target="y", out=out.folder, overwrite=True)
    assert "Another fit is at work" in out.run("snakemake", status=2)
    children = psutil.Process(process.pid).children(recursive=True)
    process.terminate()
    process.communicate()
    assert children
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in psutil.wait_procs(children, timeout=10)[1])
    assert "other data or options" in home.run(*fit, "--split", "random", status=2)

    assert "The model is" in home.run(*fit)
    assert [row["method"] for row in out.rows("fit")] == ["forest", "gp", "boosting", "dmpnn", "groupdro", "ensemble"]
    assert "Test error by novelty" in (out.folder / "report.html").read_text()
    assert "holds a model already" in home.run(*fit, status=2)

    home.run("graphshift", "predict", "my fit/model", "assay $1.csv", "--out", "predictions.csv")
    with (tmp_path / "predictions.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert sum(row["prediction"] == row["y"] for row in rows) > 0.95 * len(rows)

    earlier, page = out.trainings(), (out.folder / "report.html").read_text()
    (out.folder / "report.html").write_text(page[:1000])
    out.run("snakemake")
    assert (out.folder / "report.html").read_text().endswith("</html>\n")

    (store,) = out.folder.glob("data/file/*")
    (store / "x.bin").write_bytes(b"damaged")
    shutil.rmtree(out.folder / "runs/.deliveries")
    remove_markers(out.folder / "model")
    assert f"delete {store.relative_to(out.folder)} and run again" in out.run("snakemake", status=1)
    shutil.rmtree(store)
    home.run(*fit, "--methods", "dmpnn", "--overwrite")
    assert json.loads((out.folder / "model/model.json").read_text())["method"] == "dmpnn"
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


def test_names_stay_text_and_the_file_is_parsed_once(tmp_path, monkeypatch):
    monkeypatch.setattr("graphshift.modelling.fit._run_workflow", lambda out, cores: None)
    write_table(tmp_path / "a.csv", smiles=molecules(63), **{"1E66": ["2E1", "3A4", "2E1"] * 21})
    parsed, parse = [], Chem.MolFromSmiles
    monkeypatch.setattr(Chem, "MolFromSmiles", lambda text, **more: parsed.append(text) or parse(text, **more))
    graphshift.fit(tmp_path / "a.csv", target="1E66", positive="2E1", split="random", out=tmp_path / "out")
    monkeypatch.chdir(tmp_path / "out")
    (dataset,) = make_plan(parse_params(Path("params.yaml").read_bytes())).study.datasets
    assert (dataset.settings["target"], dataset.classes) == ("1E66", ["3A4", "2E1"])
    assert (dataset.folder / "prepare.json").exists()
    data.split(dataset)
    assert [parsed.count(smiles) for smiles in molecules(63) if smiles != Chem.MolToSmiles(parse(smiles))][:9] == [
        1
    ] * 9


@pytest.mark.parametrize(
    ("options", "methods", "folds"),
    [
        ({}, ["forest", "gp", "boosting", "ensemble"], 5),
        ({"split": "scaffold,val_share=0.5"}, ["forest", "gp", "boosting", "ensemble"], None),
        ({"epochs": 2}, ["forest", "gp", "boosting", "dmpnn", "ensemble"], 5),
        ({"methods": ["cvg"], "split": "scaffold,folds=3"}, ["cvg"], 3),
    ],
)
def test_the_default_study_follows_the_data_and_the_options(options, methods, folds, tmp_path, monkeypatch):
    monkeypatch.setattr("graphshift.modelling.fit._run_workflow", lambda out, cores: None)
    write_molecules(tmp_path / "a.csv")
    graphshift.fit(tmp_path / "a.csv", target="y", out=tmp_path / "out", **options)
    params = parse_params((tmp_path / "out/params.yaml").read_bytes())
    assert (params.studies["fit"].methods, params.datasets["a-data"]["split"].get("folds")) == (methods, folds)
