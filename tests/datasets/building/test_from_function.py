"""A data set that is a plug-in's function."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from graphshift.errors import UserError
from graphshift.graphs.store import GraphStore
from graphshift.report.build import build_report
from graphshift.study.records import PREDICTIONS
from graphshift.tensor_files import read_tensors
from tests.projects import build_data, plan_with, run_all
from tests.study.test_plugins import DATASET

OF_SITES = "classes=['a', 'b'], environments=['site']"
TEMPLATE = """
import torch
from torch_geometric.data import Data
from graphshift.plugin import dataset

def graph(number):
    edges = torch.tensor([[0, 1], [1, 2]])
    return Data(**dict(x=torch.tensor([[number % 2], [0], [3]]), edge_index=edges, y=number % 2) | {changes})

@dataset({options})
def mine(count: int = 6):
    parts = {{part: map(graph, range(count)) for part in ("train", "val", "test")}}
    return {returned}
"""


@pytest.fixture
def study_of(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def planned(source=None, settings=None, changes="{}", options="classes=['a', 'b']", returned="parts", **more):
        Path("own.py").write_text(source or TEMPLATE.format(changes=changes, options=options, returned=returned))
        name = "ba-motifs" if source else "mine"
        chosen = {"plugins": ["own.py"], "studies/tiny/datasets": [name], f"datasets/{name}": settings or {}}
        return plan_with(chosen | {f"studies/tiny/{key}": value for key, value in more.items()}).study

    return planned


def test_the_schema_is_completed_from_the_graphs_and_an_argument_is_a_setting(study_of):
    build_data(study := study_of(settings={"count": 4}, changes="{'site': 'xy'[number // 2]}", options=OF_SITES))
    store = GraphStore(study.datasets[0].folder)
    assert (len(store), store.schema.node_categories, store.schema.directed) == (12, (4,), True)
    assert store.schema.columns["site"].values == ("x", "y")
    assert store["column.site"][:4].tolist() == [0, 0, 1, 1]
    with pytest.raises(UserError, match="Did you mean 'count'"):
        study_of(settings={"cont": 4})


def test_an_edit_to_a_listed_file_moves_the_key(study_of):
    folders = []
    for text in "121":
        Path("graphs.txt").write_text(text)
        folders.append(study_of(options="classes=['a', 'b'], files=['graphs.txt']").datasets[0].folder)
    assert folders[0] == folders[2] != folders[1]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"returned": "list(parts['train'])"}, "must return a dict with the keys train, val and test.* a list"),
        ({"returned": "parts | {'valid': []}"}, "It returned the keys"),
        ({"returned": "parts | {'val': []}"}, "no graphs for 'val'"),
        ({"returned": "parts['tset']"}, "own.py, line 13, in `mine`: KeyError"),
        ({"changes": "{'y': number}"}, "graph 2 of 'train' cannot be used: `y` is .* numbered from 0"),
        ({"changes": "{'y': torch.zeros(1, 3)}"}, "`y` has 3 values, and must have 1"),
        ({"changes": "{'edge_mask': torch.ones(3)}"}, "`edge_mask` has 3 values for 2 edges"),
        ({"changes": "({'x': torch.ones(3, 2)} if number == 4 else {})"}, "graph 4 of 'train' has `x` of 2 real"),
        ({"options": OF_SITES}, "one value of the environment `site`"),
        ({"options": "classes='ab'"}, "own.py, line 10: TypeError: each of .* is a list"),
        ({"options": "metric='auc'"}, "there is no metric 'auc'"),
        ({"options": "metric='roc_auc'"}, "ROC-AUC scores classes, not a regression"),
        ({"options": "files=['gone.csv']"}, "lists the file gone.csv, which does not exist"),
    ],
)
def test_a_fault_is_named(fault, message, study_of):
    with pytest.raises(UserError, match=message):
        build_data(study_of(**fault))


@pytest.mark.parametrize("classes", ["['no', 'yes']", "[]"])
def test_several_end_points_keep_their_gaps_through_to_the_report(classes, study_of):
    changes = "{'y': torch.tensor([[number % 2, torch.nan if number < 2 else 1 - number % 2]])}"
    options = f"classes={classes}, endpoints=['first', '<second>']"
    run_all(study := study_of(changes=changes, options=options, methods=["erm", "cvg", "ensemble"]))
    stored = read_tensors(study.runs[2].folder / PREDICTIONS)[0]
    np.testing.assert_array_equal(
        stored["test.y"][:3], [[0, gap := np.nan if classes == "[]" else -1], [1, gap], [0, 1]]
    )
    assert stored["test.logits"].shape == (6, 2)
    assert "&lt;second&gt;" in (build_report(study) / "report.html").read_text()


def test_the_tutorials_data_set_gets_explanations_environments_and_both_choices_of_epoch(study_of):
    more = {"methods": ["erm", "gsat"], "method_settings": {"gsat": {"final_prior": 0.9}}}
    run_all(study := study_of(DATASET, {"count": 5, "metric": "accuracy"}, **more))
    store, folder = GraphStore(study.datasets[0].folder), build_report(study)
    assert {store.graph(number).edge_notes["motif"].sum() for number in range(len(store))} == {10, 12}
    runs, environments = pd.read_csv(folder / "runs.csv"), pd.read_csv(folder / "environments.csv")
    assert runs.motif_auc.notna().tolist() == [False, True]

    stored = read_tensors(study.runs[0].folder / PREDICTIONS)[0]
    is_right = {
        name: (stored[name][:, 0] > 0) == stored["test.y"] for name in ("test.logits", "test.logits_at_id_best")
    }
    by_size = pd.Series(is_right["test.logits"]).groupby(np.diff(store["node_ptr"])[stored["test.ids"]] - 5).mean()
    assert environments[environments.method == "erm"].set_index("environment").test.to_dict() == by_size.to_dict()
    assert (runs.worst_environment[0], runs.test_at_id_best[0]) == (
        by_size.min(),
        is_right["test.logits_at_id_best"].mean(),
    )
    page = (folder / "report.html").read_text()
    assert all(title in page for title in ("Explanations", "Environments", "Choosing the epoch"))
