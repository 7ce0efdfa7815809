"""The plug-ins of the manual, as they are printed."""

import os
import signal
import sys
from itertools import product

import numpy as np
import pytest
import torch
from torch.testing import assert_close
from torch_geometric.data import Batch, Data
from torch_geometric.nn import GIN

from graphshift.errors import UserError
from graphshift.keys.identities import code_digest
from graphshift.keys.parts import registered_part
from graphshift.registry import METHODS
from graphshift.study.plugins import load_plugins
from tests.manual import blocks
from tests.projects import plan_with
from tests.toys import NETWORKS, graph_set, loss_of_every_stage, method_and_batch, random_graphs, reaches, whole
from tests.workflow.driving import Project

(METHOD,) = blocks("docs/tutorials/own-method.md", "python")
ADVERSARY, DATASET, BACKBONE, STOCK_BACKBONE = blocks("docs/your-method.md", "python")
(OWN_PARAMS,) = blocks("docs/your-method.md", "yaml")


@pytest.mark.slow
def test_a_method_runs_on_a_backbone_and_an_edit_retrains_the_method_alone(project):
    assert len(METHOD.splitlines()) < 30
    (project.folder / "decoupling.py").write_text(METHOD)
    (project.folder / "sage.py").write_text(BACKBONE)
    study = {"methods": ["erm", "decoupling"], "seeds": 1, "model/backbone": "sage"}
    project.set({"plugins": ["decoupling.py", "sage.py"]} | {f"studies/tiny/{key}": study[key] for key in study})
    assert project.trained_by("snakemake", "--cores", "1") == ["decoupling/0", "erm/0"]
    row = project.rows()[1]
    assert (row["backbone"], row["status"]) == ("sage", "finished")
    assert '"logits"' in (project.folder / row["path"] / "history.jsonl").read_text()

    (project.folder / "decoupling.py").write_text(METHOD.replace("square()", "abs()"))
    assert project.trained_by("snakemake", "--cores", "1") == ["decoupling/0"]
    assert "Spectral decoupling" in project.run("graphshift", "list")


@pytest.mark.slow
def test_the_tutorials_own_step_and_data_set_run_and_a_killed_run_ends_with_the_same_predictions(project, tmp_path):
    assert max(len(source.splitlines()) for source in (ADVERSARY, DATASET)) < 40
    params = OWN_PARAMS.replace("erm, adversary, gsat", "adversary").replace("seeds: 2", "seeds: 1")
    files = {"adversary.py": ADVERSARY, "motifs.py": DATASET, "params.yaml": f"mlflow: false\n{params}"}
    unbroken = Project.laid_out(tmp_path / "unbroken")
    for each, (name, text) in product((project, unbroken), files.items()):
        (each.folder / name).write_text(text.replace("epochs: 10", "epochs: 30"))
    unbroken.run("graphshift", "train", "ba-motifs", "adversary")

    workflow = project.start("snakemake", "--cores", "1", "--nolock", start_new_session=True)
    run = project.await_epoch(workflow, 5)
    os.killpg(workflow.pid, signal.SIGKILL)
    workflow.communicate()
    assert not (run / "train.json").exists()
    project.run("snakemake", "--cores", "1")

    (row,) = project.rows("ours")
    assert project.record(row)["details"]["resumes"] == 1
    assert float(row["id_test"]) > 0.9
    np.testing.assert_array_equal(project.logits(row), unbroken.logits(row))
    assert "A cycle or a house" in project.run("graphshift", "list")


@pytest.mark.parametrize("name", [name for name in NETWORKS if name != "attention"])
def test_a_stock_pyg_model_is_a_whole_backbone_and_every_network_of_a_method_learns_through_it(name, tmp_path):
    (tmp_path / "stock.py").write_text(STOCK_BACKBONE)
    load_plugins([tmp_path / "stock.py"])
    method, batch = method_and_batch(name, network={"backbone": "pyg-gin"})
    loss = loss_of_every_stage(method, batch)
    assert all(reaches(loss, module) for module in method.modules() if isinstance(module, GIN))


def test_edge_weights_scale_a_stock_models_messages_and_attention_refuses_it(tmp_path):
    (tmp_path / "stock.py").write_text(STOCK_BACKBONE)
    changes = {"plugins": [str(tmp_path / "stock.py")], "studies/tiny/model/backbone": "pyg-gin"}
    changes |= {"studies/tiny/methods": ["attention"], "methods/attention/keep_backbone": True}
    assert "'pyg-gin' is a whole network" in plan_with(changes).study.cells[0].objection

    method, batch = method_and_batch("erm", network={"backbone": "pyg-gin"})
    encoder, kept = method.encoder.eval(), torch.rand(batch.num_edges) < 0.5
    stock = encoder.backbone.network
    assert_close(encoder(batch.with_edges_scaled(kept.float())), stock(batch.x, batch.edge_index[:, kept]))
    assert_close(encoder(batch), stock(batch.x, batch.edge_index))


def test_a_batch_has_pygs_names():
    graphs = graph_set(random_graphs(5, "categorical"), "categorical")
    singles = [Data(each.x, each.edge_index, each.edge_attr, each.y) for each in graphs.batches(1)]
    ours, theirs = whole(graphs), Batch.from_data_list(singles)
    for name in ("x", "edge_index", "edge_attr", "y", "batch", "ptr", "num_graphs", "num_nodes", "num_edges"):
        assert_close(getattr(ours, name), getattr(theirs, name))


def test_a_plug_ins_key_holds_the_plug_ins_that_it_imports(tmp_path):
    (tmp_path / "shared_part.py").write_text("POWER = 2\n")
    (tmp_path / "own_part.py").write_text(f"from shared_part import POWER\n{METHOD}")
    load_plugins([tmp_path / "shared_part.py", tmp_path / "own_part.py"])
    before = code_digest([registered_part(METHODS, "decoupling")])
    (tmp_path / "shared_part.py").write_text("POWER = 2  # a comment\n")
    assert code_digest([registered_part(METHODS, "decoupling")]) == before
    (tmp_path / "shared_part.py").write_text("POWER = 4\n")
    assert code_digest([registered_part(METHODS, "decoupling")]) != before


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("mine.py", "x = 1\ndef broken(:\n", "mine.py, line 2: SyntaxError"),
        ("mine.py", "x = 1\nimport not_installed\n", "mine.py, line 2: ModuleNotFoundError"),
        ("mine.py", METHOD.replace('"decoupling"', '"erm"'), "there is a method 'erm' already"),
        ("mine.py", "from graphshift.plugin import Method\nclass A(Method): name = 'a'", "define forward and loss"),
        ("json.py", METHOD, "needs another name"),
        ("mine.txt", METHOD, "not a Python file"),
    ],
)
def test_a_broken_plug_in_is_refused_with_its_place(name, source, message, tmp_path):
    (tmp_path / name).write_text(source)
    with pytest.raises(UserError, match=message):
        load_plugins([tmp_path / name])
    assert "mine" not in sys.modules
