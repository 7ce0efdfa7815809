"""Each task, from a user's files to the report. No label can be read off the features of its own node or edge."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from graphshift.errors import UserError
from graphshift.report.build import build_report
from graphshift.study.selection import select_study
from tests.projects import plan_with, run_all

NETWORK = {"base": "network", "nodes": "nodes.csv", "edges": "edges.csv", "node_features": ["x*"], "hops": 1}
SPLIT = {"split": {"by": "random", "val_share": 0.15, "test_share": 0.25}}


@pytest.fixture(autouse=True)
def _project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def standard(values):
    return (values - np.mean(values)) / np.std(values)


def save(graph, nodes, edges=None):
    pd.DataFrame({"id": list(graph), **nodes}).to_csv("nodes.csv", index=False)
    pd.DataFrame(graph.edges, columns=["source", "target"]).assign(**edges or {}).to_csv("edges.csv", index=False)


def neighbour_sums(nodes, edges):
    graph, x = nx.gnm_random_graph(nodes, edges, seed=0), np.random.default_rng(0).normal(size=nodes)
    return graph, x, standard(nx.to_numpy_array(graph) @ x)


def node_task(label):
    graph, x, sums = neighbour_sums(240, 480)
    save(graph, {"x": x, "y": label(sums)})
    return NETWORK | SPLIT | {"predict": "node", "target": "y"}


def edge_classification():
    """Which end has the larger sum around it. Swapping the ends swaps the label."""
    graph = nx.gnm_random_graph(120, 260, seed=0, directed=True)
    x = np.random.default_rng(0).normal(size=len(graph))
    sums = nx.to_numpy_array(graph).T @ x
    save(graph, {"x": x}, {"y": [sums[u] > sums[v] - x[u] for u, v in graph.edges]})
    return NETWORK | SPLIT | {"predict": "edge", "target": "y", "directed": True}


def link_prediction():
    """Links stay within small communities, and the features are noise: only shared neighbours tell."""
    graph = nx.planted_partition_graph(12, 7, 0.8, 0, seed=0)
    save(graph, {"x": np.random.default_rng(0).normal(size=len(graph))})
    return NETWORK | {"predict": "link"}


def graph_task(label):
    """The share of nitrogen in a chain."""
    chains = np.random.default_rng(0).choice(["C", "N"], size=(200, 13))
    table = {"smiles": map("".join, chains), "y": label(standard((chains == "N").mean(1)))}
    pd.DataFrame(table).to_csv("chains.csv", index=False)
    return SPLIT | {"base": "file", "path": "chains.csv", "target": "y"}


def three_classes(values):
    return np.array(["low", "middle", "high"])[np.digitize(values, [-0.4, 0.4])]


def far_from_zero(values):
    """With a deviation of 10, which is the RMSE of a guess."""
    return 500 + 10 * values


TASKS = {
    "node classification": (lambda: node_task(three_classes), "accuracy", 0.7),
    "node regression": (lambda: node_task(far_from_zero), "rmse", 5),
    "edge classification": (edge_classification, "roc_auc", 0.85),
    "link prediction": (link_prediction, "roc_auc", 0.9),
    "graph classification": (lambda: graph_task(three_classes), "accuracy", 0.7),
    "graph regression": (lambda: graph_task(far_from_zero), "rmse", 5),
}


def study_of(task, methods, epochs):
    model = {
        "backbone": "graphconv",
        "layers": 2,
        "width": 16,
        "batch_norm": False,
        "readout": "mean" if "graph" in task else "root",
    }
    changes = {"datasets/motifs": TASKS[task][0](), "studies/tiny/methods": methods, "studies/tiny/model": model}
    changes |= {"methods/cvg": {"beta_r": 0.01, "beta_g": 0.1, "classifier_width": 16, "classifier_layers": 1}}
    return select_study(plan_with(changes | {"studies/tiny/training/epochs": epochs}).study, {})


def assert_learnt(task, study):
    run_all(study)
    build_report(study)
    (_, metric, bound), runs = TASKS[task], pd.read_csv(study.folder / "runs.csv", index_col="method")
    assert set(runs["metric"]) == {metric}
    assert (runs["test"] < bound if metric == "rmse" else runs["test"] > bound).all(), runs["test"]


@pytest.mark.parametrize("task", TASKS)
def test_a_planted_signal_is_learnt(task):
    assert_learnt(task, study_of(task, ["erm", "cvg"] if task == "node classification" else ["erm"], epochs=12))


@pytest.mark.slow
@pytest.mark.parametrize("task", TASKS)
def test_cvg_learns_it_too(task):
    assert_learnt(task, study_of(task, ["cvg"], epochs=25))


@pytest.mark.parametrize(
    ("dataset", "method", "model", "message"),
    [
        ("molhiv", "erm", {"backbone": "child-sum-lstm"}, "follows the arcs and word order of a parse"),
        ("cora", "cvg", {"backbone": "graph-lstm"}, "follows the arcs and word order of a parse"),
        ("sst-trees", "erm", {"backbone": "graph-lstm", "width": 1}, "Raise `model.width`"),
        ("motifs", "erm", {"readout": "root"}, "Choose another `model.readout`"),
        ("graph-sst2", "asap", {"backbone": "n-ary-lstm"}, "no arcs for 'n-ary-lstm' to follow"),
        ("sst-trees", "asap", {"readout": "root"}, "no arcs for 'root' to follow"),
        ("cora", "erm", {"backbone": "gcn", "normalisation": "mean"}, "only the backbone 'plain' reads"),
        ("cora-links", "asap", {"readout": "root"}, None),
        ("graph-sst2", "attention", {"backbone": "n-ary-lstm", "children": 9, "readout": "root"}, None),
    ],
)
def test_a_network_that_cannot_work_is_refused_at_planning(dataset, method, model, message):
    study = {"datasets": [dataset], "methods": [method], "seeds": 1, "model": model}
    plan = plan_with({"studies/tiny": study})
    if message is None:
        assert plan.study.cells[0].objection is None
    else:
        with pytest.raises(UserError, match=f"'{method}' cannot run on '{dataset}' .*{message}"):
            select_study(plan.study, {})


@pytest.mark.parametrize("dataset", ["cora-links", "sst-trees"])
def test_graphs_that_were_built_around_their_split_are_not_split_anew(dataset):
    with pytest.raises(UserError, match="its split is fixed"):
        plan_with({"datasets/motifs": {"base": dataset, "split": {"by": "random"}}})
