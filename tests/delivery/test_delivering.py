"""From a study on a user's file to predictions, with the stages run in this process."""

import contextlib
import csv
import json
import re
import shutil
import warnings
from importlib import metadata
from pathlib import Path

import mlflow
import numpy as np
import pandas as pd
import pytest
import torch
from rdkit import Chem, DataStructs
from rdkit.Chem import rdFingerprintGenerator
from torch_geometric.data import Batch, Data

import graphshift
from graphshift.errors import UserError
from graphshift.modelling.predict import predict
from graphshift.report.build import build_report
from graphshift.stages.deliver import deliver
from graphshift.stages.publish import publish
from graphshift.study.records import MODEL, PREDICTIONS
from graphshift.tensor_files import read_tensors, write_tensors
from tests.molecules import study_of, write_molecules
from tests.projects import ROOT, plan_with, run_all
from tests.spellings import AWKWARD, respellings, write_sdf

pytestmark = pytest.mark.xdist_group("delivery")

WITH, WITHOUT = "NCNCC1CC1CCC1CCC1", "OCCC1CC1CCC1CCC1"  # on a scaffold that no training molecule has


def delivered(changes):
    run_all(study := plan_with(changes).study)
    deliver(study)
    publish(study)
    return study


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    with contextlib.chdir(tmp_path_factory.mktemp("delivered")):
        rows = write_molecules(Path("a.csv"))
        return (
            Path.cwd(),
            delivered(study_of("a.csv", ["forest", "gp", "boosting", "erm", "gsn", "dmpnn", "ensemble"])),
            rows,
        )


@pytest.fixture
def model(home, tmp_path, monkeypatch):
    """A copy, far from its pipeline."""
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(home[0] / "model", Path("kept"))


def rows_of(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def test_the_model_is_refitted_on_all_rows_and_predicts_new_scaffolds(model, home):
    card, table = json.loads((model / "model.json").read_text()), graphshift.load_model(model).predict([WITH, WITHOUT])
    assert card["training_graphs"] == len(home[2]) == len(rows_of(model / "split.csv")) - 1
    assert {file.suffix or file.name for file in model.glob("[!.]*")} == {
        ".json",
        ".safetensors",
        ".csv",
        ".md",
        "MLmodel",
    }
    assert table["prediction"].tolist() == ["active", "inactive"]
    assert table["probability"][0] > 0.5 > table["probability"][1]


def test_a_model_warns_when_a_library_changes_its_predictions(model, monkeypatch):
    with warnings.catch_warnings(action="error"):
        graphshift.load_model(model)
    card = json.loads((model / "model.json").read_text())
    assert card["provenance"]["scikit-learn"] == metadata.version("scikit-learn")
    card["provenance"]["rdkit"] = "2020.3.1"
    (model / "model.json").write_text(json.dumps(card))
    other = rdFingerprintGenerator.GetMorganGenerator(radius=1, fpSize=2048)
    monkeypatch.setattr("graphshift.inputs.molecules._MORGAN", other)
    with pytest.warns(UserWarning, match=rf"no longer predicts .* rdkit 2020\.3\.1 \(now {metadata.version('rdkit')}"):
        assert len(graphshift.load_model(model).predict([WITH])) == 1


def test_novelty_is_the_tanimoto_distance_to_the_nearest_training_molecule(model, home):
    morgan = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=2048)
    new, *known = (morgan.GetFingerprint(Chem.MolFromSmiles(s)) for s in (WITH, *(row["smiles"] for row in home[2])))
    novelty = graphshift.load_model(model).predict([WITH, *(row["smiles"] for row in home[2])])["novelty"]
    assert novelty[0] == pytest.approx(1 - max(DataStructs.TanimotoSimilarity(new, each) for each in known))
    assert not novelty[1:].any()


def test_every_row_and_column_is_kept_in_order_and_text_stays_text(model, monkeypatch):
    monkeypatch.setattr("graphshift.delivery.scorer.GRAPHS_AT_ONCE", 2)  # so that one chunk has no usable row
    lines = [f"=1+1;{WITH};-1,5", "<b>;[Fe+7];", "ring;C1CC;x", "blank;;y", "salt;[Na+].[Cl-];-2", "methane;C;"]
    Path("new.csv").write_text("\n".join(["name; Smiles ;novelty", *lines]))
    assert predict(model, Path("new.csv"), Path("out.csv")) == (6, 2)
    header, *rows = rows_of("out.csv")
    assert header == ["name", " Smiles ", "input_novelty", "prediction", "probability", "novelty", "error"]
    assert [";".join(row[:3]) for row in rows] == [f"'{lines[0]}", *lines[1:]]
    assert [bool(row[3]) for row in rows] == [not row[6] for row in rows] == [True, True, False, False, True, True]
    assert "unclosed ring" in rows[2][6]
    alone = graphshift.load_model(model).predict(WITH)
    assert float(rows[0][4]) == pytest.approx(alone["probability"].item(), abs=1e-5)


@pytest.mark.parametrize("count", [1, 33])
def test_as_many_rows_come_out_as_went_in(model, count):
    Path("new.csv").write_text("smiles\n" + "CCN\n" * count)
    predict(model, Path("new.csv"), Path("out.csv"))
    assert [row[0] for row in rows_of("out.csv")] == ["smiles", *["CCN"] * count]


def test_a_series_keeps_its_index_and_a_gap_gets_a_reason(model):
    table = graphshift.load_model(model).predict(pd.Series(["CCN", None, np.nan], index=[7, 8, 9]))
    assert table["error"].to_dict() == {7: "", 8: "it is empty", 9: "it is empty"}


def test_the_folder_is_the_mlflow_model_of_the_manual(home, monkeypatch):
    monkeypatch.chdir(home[0])
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/dvc-and-mlflow.md").read_text(), re.DOTALL)
    exec(example, names := {})
    assert names["table"]["error"].tolist() == ["", ""]
    given = pd.DataFrame({"smiles": [WITH, None, "C("]}, index=[7, 8, 9])
    pd.testing.assert_frame_equal(
        names["model"].predict(given), graphshift.load_model("model").predict(given["smiles"])
    )


def test_an_output_is_replaced_only_when_asked(model):
    Path("new.csv").write_text("smiles\nCCN\n")
    Path("out.csv").write_text("mine")
    with pytest.raises(UserError, match="--overwrite"):
        predict(model, Path("new.csv"), Path("out.csv"))
    assert Path("out.csv").read_text() == "mine"
    assert predict(model, Path("new.csv"), Path("out.csv"), overwrite=True) == (1, 0)


@pytest.mark.parametrize("name", ["model.json", "member-0.safetensors", "novelty.safetensors"])
def test_a_damaged_file_is_refused_by_name(model, name):
    (model / name).write_bytes((model / name).read_bytes()[:-9])
    with pytest.raises(UserError, match=f"{name} is damaged.*Copy the model folder again"):
        graphshift.load_model(model)


def test_a_file_from_another_model_is_refused_by_name(model):
    arrays, header = read_tensors(model / "member-0.safetensors")
    write_tensors(model / "member-0.safetensors", arrays, header | {"seed": 7})
    with pytest.raises(UserError, match=r"member-0\.safetensors .* from another model"):
        graphshift.load_model(model)


def test_every_kind_of_estimator_gives_one_answer_for_a_molecule(home, tmp_path):
    state, folder = torch.get_rng_state(), shutil.copytree(home[0] / "model", tmp_path / "model")
    card = json.loads((folder / "model.json").read_text())
    for cell in home[1].cells[:-1]:
        shutil.copy(home[0] / cell.run(0).folder / MODEL, folder / "member-0.safetensors")
        derived = {each.name: each.settings for each in cell.derived}
        member = {"method": cell.base, "base": cell.base, "backbone": None, "derived": derived, "weight": 1}
        alone = {"members": [member | {"newer_built_ins": [cell.base]}], "checks": {}, "checksums": {}}
        (folder / "model.json").write_text(json.dumps(card | alone))
        predict(folder, write_sdf(tmp_path / "a.sdf", AWKWARD, seed=1), tmp_path / "out.csv", overwrite=True)
        from_sdf = pd.read_csv(tmp_path / "out.csv")["probability"].to_numpy().reshape(-1, 2)
        spelt = [each for seed, smiles in enumerate(AWKWARD) for each in (smiles, *respellings(smiles, seed))]
        from_smiles = graphshift.load_model(folder).predict(spelt)["probability"].to_numpy().reshape(-1, 4)
        assert np.ptp(np.hstack([from_smiles, from_sdf]), axis=1).max() < 1e-5 < np.ptp(from_smiles), cell.method
    assert torch.equal(torch.get_rng_state(), state)


def test_the_report_says_what_was_chosen(home, monkeypatch):
    monkeypatch.chdir(home[0])
    build_report(study := home[1])
    winner = json.loads(Path("model/model.json").read_text())["method"]
    assert f"The model is {winner}" in (study.folder / "table.md").read_text()
    assert "Test error by novelty" in (study.folder / "report.html").read_text()


def test_test_predictions_change_neither_the_choice_nor_the_calibration(home, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(home[0], tmp_path / "copy"))
    before = json.loads(Path("model/model.json").read_text())
    for run in (study := home[1]).runs:
        arrays, header = read_tensors(run.folder / PREDICTIONS)
        write_tensors(run.folder / PREDICTIONS, arrays | {"test.logits": -arrays["test.logits"]}, header)
    deliver(study)
    after = json.loads((study.delivery.folder / "model/model.json").read_text())
    assert after["comparison"]["bands"] != before["comparison"]["bands"]
    assert (after["method"], after["calibration"]) == (before["method"], before["calibration"])


def test_a_folder_of_other_files_is_not_taken_for_the_model(home, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(home[0], tmp_path / "copy", ignore=shutil.ignore_patterns("model")))
    Path("model").mkdir()
    Path("model/split.csv").write_text("mine")
    with pytest.raises(UserError, match="no model"):
        publish(home[1])
    assert Path("model/split.csv").read_text() == "mine"


def test_more_classes_give_the_probability_of_the_predicted_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_molecules(Path("a.csv"), "classes")
    # Telling one nitrogen from two on a new scaffold takes a gentler schedule than the other targets do.
    delivered(study_of("a.csv", ["erm"]) | {"studies/tiny/training": {"epochs": 30, "lr": 0.003}})
    table = graphshift.load_model("model").predict([WITH, WITHOUT])
    assert table["prediction"].tolist() == ["two", "none"]
    assert (table["probability"] > 1 / 3).all()


def test_a_regression_gives_estimates_and_no_probability(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_molecules(Path("a.csv"), "regression")
    build_report(delivered(study_of("a.csv", ["forest", "erm", "ensemble"])))
    table = graphshift.load_model("model").predict([WITH, WITHOUT])
    assert list(table) == ["prediction", "novelty", "error", "lower", "upper"]
    assert ((table["lower"] < table["prediction"]) & (table["prediction"] < table["upper"])).all()
    np.testing.assert_allclose(table["prediction"], [7000, 5000], atol=600)


def path_graph(nodes, label, **changes):
    edges = torch.tensor([range(nodes - 1), range(1, nodes)], dtype=torch.long)
    fields = {"x": torch.full((nodes, 1), label), "edge_index": torch.cat([edges, edges.flip(0)], 1)}
    return Data(**fields | changes, y=torch.tensor([label]))


def test_pyg_graphs_go_in_and_one_that_does_not_fit_gets_its_reason(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    graphshift.save_graphs([path_graph(3 + number // 4, number % 2) for number in range(60)], "graphs.safetensors")
    delivered(study_of("graphs.safetensors", ["erm"]))
    model, fitting = (
        graphshift.load_model("model"),
        [path_graph(6, 1), path_graph(6, 0), path_graph(200, 1), path_graph(1, 1)],
    )
    table = model.predict([*fitting, path_graph(4, 2), path_graph(4, 0, x=torch.ones(4, 3))])
    assert table["prediction"][:3].tolist() == ["1", "0", "1"]
    assert table["novelty"][0] == 0 < 0.5 < table["novelty"][2] < 1
    assert table["error"][3] == ""
    assert "the category 2" in table["error"][4]
    assert "3 real in `x`" in table["error"][5]
    pd.testing.assert_frame_equal(model.predict(Batch.from_data_list(fitting)), table[:4])
    lists = pd.DataFrame({name: [graph[name].tolist() for graph in fitting] for name in ("x", "edge_index")})
    pd.testing.assert_frame_equal(mlflow.pyfunc.load_model("model").predict(lists), table[:4])
    with pytest.raises(UserError, match="trained on graphs"):
        model.predict(["CCO"])
