"""The chemist's commands with their defaults: beside the forest, the first release, RDKit alone and chemprop."""

import contextlib
import json
import os
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score, root_mean_squared_error

from benchmarks.commands import cost_of, graphshift, has_mirror, hiv_rows, mirrored
from benchmarks.released import RELEASE, checkout
from graphshift.datasets.building.ledger import Ledger
from graphshift.graphs.store import GraphStore
from graphshift.modelling.default_study import Budget
from graphshift.modelling.request import Request
from graphshift.planning.planner import make_plan
from graphshift.settings.params import params_text, parse_params
from graphshift.stages.blend import blend_members
from graphshift.stages.deliver import deliver
from graphshift.stages.evaluate import evaluate
from graphshift.stages.foreground import build_missing_data
from graphshift.stages.train import train

SETS = {
    "FreeSolv": ("moleculenet/SAMPL.csv", "expt"),
    "ESOL": ("moleculenet/delaney-processed.csv", "measured log solubility in mols per litre"),
    "Lipophilicity": ("moleculenet/Lipophilicity.csv", "exp"),
    "BBBP": ("bbbp/BBBP.csv", "p_np"),
}
RDKIT_ALONE = """
import multiprocessing, sys
from rdkit import Chem
from graphshift.inputs.describing import described

def describe(line):
    return bool((molecule := Chem.MolFromSmiles(line.split(",")[0])) and described(molecule))

with multiprocessing.Pool() as pool:
    pool.map(describe, open(sys.argv[1]).read().split()[1:], 64)
"""


def inspecting(device):
    """Today's standardises its molecules, and the release's does not."""
    if not has_mirror():
        return
    with checkout(RELEASE) as (_, variables):
        for rows, kekulised in ((4_000, False), (40_000, False), (40_000, True)):
            command = "inspect", hiv_rows(rows, kekulised), "--target", "HIV_active"
            ours, theirs = graphshift(*command).seconds, graphshift(*command, variables=variables).seconds
            spelling = "Kekulé" if kekulised else "canonical"
            yield {"molecules": rows, "SMILES": spelling, "ours, s": ours, "0.1.0, s": theirs, "ratio": ours / theirs}


def accuracy(device):
    """The study of `fit` on three scaffold splits, with one seed for each, and its stages called in this process."""
    for name, (file, target) in SETS.items() if has_mirror() else ():
        path = Path(mirrored(file))
        for seed in range(3):
            request = Request.of(path, {"target": target}, f"scaffold,seed={seed}", Budget(seeds=1), Path())
            study, scores = make_plan(parse_params(params_text(request.params(path)).encode())).study, {}
            for run in study.runs:
                build_missing_data(run.cell)
                if run.cell.members:
                    blend_members(run)
                else:
                    train(run)
                    scores[run.cell.method] = evaluate(run).metrics["test"]
            found = deliver(study).details["comparison"]
            (tested,) = found["end_points"]
            row = {"data": name, "split": seed, "chosen": found["winner"], "test molecules": tested["graphs"]}
            figures = {"its score": found["test"], **scores, "coverage": tested.get("coverage", np.nan)}
            yield row | {title: f"{value:.4f}" for title, value in figures.items()}


@cache
def _fitted(name):
    return graphshift("fit", mirrored(SETS[name][0]), "--target", SETS[name][1], "--out", name)


@cache
def _fitted_by_the_release():
    with checkout(RELEASE) as (_, variables):
        return graphshift(
            "fit", mirrored(SETS["BBBP"][0]), "--target", "p_np", "--out", "released", variables=variables
        )


def fitting(device):
    if has_mirror():
        for release, cost in (("today", _fitted("BBBP")), ("0.1.0", _fitted_by_the_release())):
            yield {
                "BBBP, by": release,
                **cost._asdict(),
                "of 0.1.0's time": cost.seconds / _fitted_by_the_release().seconds,
            }


def fitting_many(device):
    if has_mirror():
        yield {
            "molecules": 40_000,
            **graphshift("fit", hiv_rows(40_000), "--target", "HIV_active", "--out", "hiv")._asdict(),
        }


def predicting(device):
    """With the two models of BBBP. RDKit alone only parses and computes the features, on every core."""
    if not has_mirror():
        return
    _fitted("BBBP"), _fitted_by_the_release()
    with checkout(RELEASE) as (_, variables):
        for folder, rows in (("BBBP", 2_000), ("BBBP", 12_000), ("released", 4_000), ("released", 40_000)):
            command = "predict", f"{folder}/model", hiv_rows(rows), "--out=predicted.csv", "--overwrite"
            ours, is_new = graphshift(*command), folder == "BBBP"
            theirs = (
                cost_of(sys.executable, "-c", RDKIT_ALONE, "hiv.csv")
                if is_new
                else graphshift(*command, variables=variables)
            )
            members = [each["method"] for each in json.loads(Path(folder, "model/model.json").read_text())["members"]]
            row = {"model": ", ".join(members), "molecules": rows, **ours._asdict()}
            yield row | {
                "rival": "RDKit alone" if is_new else "0.1.0",
                "its seconds": theirs.seconds,
                "ratio": ours.seconds / theirs.seconds,
            }


def against_chemprop(device):
    """`CHEMPROP` names the `chemprop` command of an environment of its own. It gets our rows and parts."""
    if not (command := os.environ.get("CHEMPROP")):
        print("Skipped: CHEMPROP is not set.")
    variables = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}  # it takes every core
    for name in SETS if command and has_mirror() else ():
        ours, found = _fitted(name), json.loads(Path(name, "model/model.json").read_text())["comparison"]
        table, is_regression = _as_split(Path(name)), found["metric"] == "rmse"
        table.to_csv("parts.csv", index=False)
        options = "--splits-column", "part", "--target-columns", "y", "--output-dir", f"chemprop-{name}"
        task = "regression" if is_regression else "classification"
        theirs = cost_of(
            command, "train", "--data-path", "parts.csv", "--task-type", task, *options, variables=variables
        )
        predicted, test = pd.read_csv(f"chemprop-{name}/model_0/test_predictions.csv"), table[table["part"] == "test"]
        score = (root_mean_squared_error if is_regression else roc_auc_score)(test["y"], predicted["y"])
        scores = {"ours": f"{found['test']:.3f}", "chemprop": f"{score:.3f}"}
        yield {
            "data": name,
            "metric": found["metric"],
            **scores,
            "ours, s": ours.seconds,
            "chemprop, s": theirs.seconds,
        }


def _as_split(fit):
    with contextlib.chdir(fit):
        (folder,) = Path("data/file").iterdir()
        store, structures = GraphStore(folder), Ledger.read(folder).structures
        lines, parts = store["graph.line"].tolist(), pd.read_csv("model/split.csv", index_col="line")["part"]
    table = pd.DataFrame({"smiles": [structures[line].smiles for line in lines], "y": store["y"], "part": parts[lines]})
    return table[table["part"] != "unused"]
