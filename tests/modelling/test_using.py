"""What a chemist does with a model: intervals, several end points, `evaluate`, `explain` and the best of a library."""

import contextlib
import json
from itertools import product
from pathlib import Path

import mlflow
import numpy as np
import pandas as pd
import pytest
from rdkit import Chem
from rdkit.Chem import Crippen, rdMolDescriptors
from sklearn.metrics import roc_auc_score, root_mean_squared_error
from typer.testing import CliRunner

import graphshift
from graphshift.cli.main import app
from graphshift.errors import UserError
from graphshift.inputs.parsing import for_predicting, written_numbers
from graphshift.report.build import build_report
from graphshift.study.records import VALIDATION
from graphshift.tensor_files import read_tensors
from tests.delivery.test_delivering import delivered
from tests.molecules import study_of
from tests.spellings import AWKWARD, respellings
from tests.user_files import write_table

pytestmark = pytest.mark.xdist_group("using")

HEADS = ["C", "CCC", "O", "N", "Cl", "FC(F)(F)", "OC(=O)", "NC(=O)", "N#C", "CO", "NS(=O)(=O)", "Br"]
RINGS = ["c1ccc(cc1)", "c1ccc(nc1)", "C1CCN(CC1)", "c1csc(n1)", "C1CCC(CC1)", "c1cnc(nc1)"]
LINKS = ["C", "CC", "C(=O)N", "CO", "CNC", "CS"]
TAILS = ["c2ccccc2", "C2CCOCC2", "c2ccncc2", "c2ccc(Cl)cc2", "C2CC2", "c2cc[nH]n2"]
LIBRARY = np.random.default_rng(0).permutation(list(map("".join, product(HEADS, RINGS, LINKS, TAILS)))).tolist()
KNOWN, NEW = LIBRARY[:200], LIBRARY[200:240]


def log_p(smiles):
    return np.array([Crippen.MolLogP(Chem.MolFromSmiles(each)) for each in smiles])


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def fitted(columns, methods, **settings):
    write_table(Path("a.csv"), **columns)
    changes = study_of("a.csv", methods)
    changes["datasets/mine"] |= {"standardise": "cleanup", **settings}
    build_report(study := delivered(changes))
    return study


@pytest.fixture(scope="module")
def of_log_p(tmp_path_factory):
    with contextlib.chdir(tmp_path_factory.mktemp("log-p")):
        study = fitted({"smiles": KNOWN, "y": log_p(KNOWN)}, ["gp", "boosting", "ensemble"])
        return Path("model").resolve(), (study.folder / "report.html").read_text()


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_report_opens_with_its_verdict_and_the_folder_has_the_card(of_log_p):
    model, page = of_log_p
    order = [
        "This model is useful.",
        "predicting the mean",
        "parity-1",
        "Enrichment<",
        ">Worst errors</h2>",
        ">Results</h2>",
    ]
    assert [page.index(each) for each in order] == sorted(map(page.index, order))
    assert "This model is useful." in (model / "model-card.md").read_text()


def test_intervals_are_wider_far_from_the_training_molecules(of_log_p):
    table = graphshift.load_model(of_log_p[0]).predict([*NEW, "OC[C@H]1O[C@@H](O)[C@H](O)[C@@H](O)[C@@H]1O"])
    widths = table["upper"] - table["lower"]
    assert widths.iloc[-1] > 2 * widths.median()
    assert np.mean((table["lower"][:-1] < log_p(NEW)) & (log_p(NEW) < table["upper"][:-1])) > 0.7


def test_evaluate_gives_scikit_learns_score_and_counts_what_it_leaves_out(of_log_p):
    write_table(Path("later.csv"), SMILES=[*NEW, "C1CC", "CCO", KNOWN[0]], Y=[*log_p(NEW), 1, "", 0])
    result = run("evaluate", of_log_p[0], "later.csv", "--json")
    found = json.loads(result.stdout)["y"]
    predicted = graphshift.load_model(of_log_p[0]).predict([*NEW, KNOWN[0]])["prediction"]
    assert (found["metric"], found["rows"]) == ("rmse", 41)
    assert found["low"] < found["score"] == pytest.approx(root_mean_squared_error([*log_p(NEW), 0], predicted))
    assert found["score"] < found["high"]
    assert [each in result.stderr for each in ("no usable target", "line 42: RDKit", "same as a training")] == [
        True
    ] * 3
    write_table(Path("bare.csv"), smiles=NEW)
    with pytest.raises(UserError, match=r"no column 'y'.*--target"):
        run("evaluate", of_log_p[0], "bare.csv")


def test_the_atoms_contributions_follow_crippens_own(of_log_p):
    write_table(Path("new.csv"), name=["<b>x", *"abcdefghijklm"], smiles=[*NEW[:13], "C1CC"])
    assert "1 of them could not be explained" in run("explain", of_log_p[0], "new.csv", "--out", "why").stdout
    atoms, correlations = pd.read_csv("why/atoms.csv"), []
    for line, ours in atoms.groupby("line"):
        molecule = Chem.AddHs(Chem.MolFromSmiles(NEW[line - 2]))
        owners = [
            atom.GetIdx() if atom.GetAtomicNum() > 1 else atom.GetNeighbors()[0].GetIdx()
            for atom in molecule.GetAtoms()
        ]
        theirs = np.bincount(owners, [each for each, _ in rdMolDescriptors._CalcCrippenContribs(molecule)])
        assert ours["atom"].tolist() == list(range(len(theirs)))
        correlations.append(np.corrcoef(ours["contribution"], theirs)[0, 1])
    assert (list(atoms), len(correlations)) == (["line", "atom", "contribution"], 13)
    assert np.median(correlations) >= 0.5
    page = Path("why/index.html").read_text()
    assert (page.count("<img"), "&lt;b&gt;x" in page, "unclosed ring" in page) == (13 * 4, True, True)
    with pytest.raises(UserError, match="--overwrite"):
        run("explain", of_log_p[0], "new.csv", "--out", "why")


@pytest.mark.parametrize("how", ["none", "cleanup", "tautomers"])
def test_atoms_keep_the_numbers_that_they_were_written_with(how):
    for smiles in (*(respellings(each, 1)[0] for each in AWKWARD), "[Na]OC(=O)c1ccccc1[2H]", "CCO"):
        written, ours = Chem.MolFromSmiles(smiles), for_predicting(smiles, how)
        numbers = written_numbers(smiles, how)
        assert [written.GetAtomWithIdx(at).GetSymbol() for at in numbers] == [
            each.GetSymbol() for each in ours.GetAtoms()
        ]
        assert all(
            written.GetBondBetweenAtoms(numbers[b.GetBeginAtomIdx()], numbers[b.GetEndAtomIdx()])
            for b in ours.GetBonds()
        )


def test_the_best_of_a_library_are_the_top_of_all_its_predictions(of_log_p, monkeypatch):
    monkeypatch.setattr("graphshift.delivery.scorer.GRAPHS_AT_ONCE", 8)  # so that every core has work
    write_table(Path("library.csv"), smiles=["C1CC", *NEW])
    run("predict", of_log_p[0], "library.csv", "--out", "all.csv")
    everything = pd.read_csv("all.csv")
    assert everything["smiles"].tolist() == ["C1CC", *NEW]
    for options, expected in (
        ((), everything.nlargest(3, "prediction")),
        (("--by", "upper", "--lowest"), everything.nsmallest(3, "upper")),
    ):
        run("predict", of_log_p[0], "library.csv", "--out", "best.csv", "--top", 3, "--overwrite", *options)
        assert pd.read_csv("best.csv")["smiles"].tolist() == expected["smiles"].tolist()
    with pytest.raises(UserError, match="one of 'prediction', 'novelty', 'lower', 'upper'"):
        run("predict", of_log_p[0], "library.csv", "--out", "other.csv", "--top", 3, "--by", "error")


def test_a_model_of_noise_is_chosen_by_cross_validation_and_is_not_to_be_used():
    noise = np.random.default_rng(0).normal(size=60)
    study = fitted({"smiles": KNOWN[:60], "y": noise}, ["gp", "erm"], split={"folds": 3})
    assert "Do not use this model." in (study.folder / "table.md").read_text()
    assert "cross-validated RMSE" in (study.folder / "table.md").read_text()
    stored = read_tensors(study.runs[0].folder / VALIDATION)[0]
    assert len(set(stored["folds.ids"])) == 54
    assert np.corrcoef(stored["folds.logits"][:, 0], stored["folds.y"])[0, 1] < 0.3  # it never saw what it predicts


def test_several_end_points_with_gaps_each_get_their_columns_and_labels():
    def labels(smiles):
        greasy = np.where(log_p(smiles) > 2.5, "active", "inactive")
        return {
            "smiles": smiles,
            "greasy": greasy,
            "has, S": ["" if at % 4 == 0 else int("S" in each.upper()) for at, each in enumerate(smiles)],
        }

    study = fitted(
        labels(KNOWN[:120]), ["gp", "forest", "erm", "ensemble"], target=["greasy", "has, S"], split={"folds": 2}
    )
    table = graphshift.load_model("model").predict(NEW)
    assert list(table) == [
        *(f"{column}:{name}" for name in ("greasy", "has, S") for column in ("prediction", "probability")),
        "novelty",
        "error",
    ]
    assert (set(table["prediction:greasy"]), set(table["prediction:has, S"])) == ({"active", "inactive"}, {"0", "1"})
    pd.testing.assert_frame_equal(mlflow.pyfunc.load_model("model").predict(pd.DataFrame({"smiles": NEW})), table)
    later = labels(NEW) | {"greasy": np.where(log_p(NEW) > 2.5, "yes", "no")}
    found = json.loads(run("evaluate", "model", write_table(Path("later.csv"), **later), "--json").stdout)
    assert found["greasy"]["score"] == pytest.approx(roc_auc_score(log_p(NEW) > 2.5, table["probability:greasy"]))
    assert (found["has, S"]["rows"], found["has, S"]["score"] > 0.9, found["greasy"]["score"] > 0.9) == (30, True, True)
    assert "roc-2" in (study.folder / "report.html").read_text()


@pytest.mark.parametrize("method", ["gp", "boosting", "forest", "erm"])
def test_every_kind_of_model_learns_from_a_further_column(method):
    heat = np.random.default_rng(0).uniform(280, 320, 60)
    fitted({"smiles": KNOWN[:60], "T": heat, "y": heat / 10}, [method], features=["T"])
    model = graphshift.load_model("model")
    table = model.predict(pd.DataFrame({"smiles": NEW[0], "T": [285, 315, None]}))
    assert table["prediction"][1] - table["prediction"][0] > (
        0.1 if method == "forest" else 1.5
    )  # it tries few features
    assert table["error"].tolist() == ["", "", "its feature 'T' is missing or not a number"]
    with pytest.raises(UserError, match="has no column 'T'"):
        run("predict", "model", write_table(Path("new.csv"), smiles=NEW), "--out", "out.csv")
