import json
import operator
import re

import networkx as nx
import numpy as np
import pytest
from rdkit import Chem, DataStructs
from rdkit.Chem import rdFingerprintGenerator
from torch_geometric.utils import from_networkx
from typer.testing import CliRunner

from graphshift import save_graphs
from graphshift.cli.main import app
from graphshift.datasets.file import File
from graphshift.errors import UserError
from graphshift.modelling.audit import audit
from graphshift.modelling.audit_text import describe
from tests.user_files import molecules, write_table

MESSY = """smiles,y,set
CCO,active,train
C1CC,active,train
OCC,inactive,test
,inactive,train
NCc1ccccc1,inactive,train
Cl.NCc1ccccc1,inactive,val
CCCC,,train
c1ccncc1,active,val
C1CC1,active,test
"""


def inspect(path, *options):
    return CliRunner().invoke(app, ["inspect", str(path), *options], catch_exceptions=False).stdout


def test_every_row_is_accounted_for(tmp_path):
    (path := tmp_path / "a.csv").write_text(MESSY)
    found = json.loads(inspect(path, "--target", "y", "--split", "set", "--json"))
    assert (found["rows"], found["usable"], found["empty_target_lines"]) == (9, 6, [8])
    assert [each["line"] for each in found["rejected"]] == [3, 5]
    assert (found["class_counts"], found["positive"]) == ({"inactive": 3, "active": 3}, "active")
    assert found["duplicates"] == [{"lines": [2, 4], "targets": ["active", "inactive"], "conflicting": True}]
    assert [each["lines"] for each in found["shared_parents"]] == [[6, 7]]
    assert (found["conflicting_labels"], found["salts"], found["empty_scaffold"]) == (1, 1, 2)
    assert (found["overlap"], found["split_problem"]) == ({"train/val": 1, "train/test": 1}, None)
    assert found["parts"]["test"]["new_scaffold_share"] == 0.5

    text = inspect(path, "--target", "y", "--split", "set")
    for expected in ("9 rows, 6 usable, 2 rejected", "line 5: the SMILES is empty", "lines 2, 4: active, inactive"):
        assert expected in text


def test_similarity_and_target_means_equal_an_independent_reckoning(tmp_path):
    smiles, y = molecules(40), np.arange(40) / 8
    path = write_table(tmp_path / "a.csv", smiles=smiles, y=y, set=["train"] * 25 + ["val"] * 5 + ["test"] * 10)
    parts = audit(File.Settings(path=path, target="y"), {"column": "set"}).parts
    morgan = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=2048)
    bits = [morgan.GetFingerprint(Chem.MolFromSmiles(each)) for each in smiles]
    for part, rows in (("train", range(25)), ("test", range(30, 40))):
        nearest = [max(DataStructs.TanimotoSimilarity(bits[a], bits[b]) for b in range(25) if a != b) for a in rows]
        assert parts[part].nearest_similarity == pytest.approx(np.median(nearest))
        assert parts[part].target_mean == pytest.approx(y[rows].mean())


@pytest.mark.parametrize(
    ("smiles", "problem"),
    [
        (molecules(21), r"val split.*\(2 of '0', 0 of '1'\).*--split scaffold,seed=1"),
        (["CCO", "CCN", "CCC"], r"val split.*is empty \(3 train, 0 val, 0 test\).*--split random"),
        (["C1CC", "C1CN"], "No row is usable"),
    ],
)
def test_an_impossible_split_is_reported_with_the_rest(tmp_path, smiles, problem):
    path = write_table(tmp_path / "a.csv", smiles=smiles, y=[0] * (len(smiles) - 1) + [1])
    found = audit(File.Settings(path=path, target="y"))
    assert found.rows == len(smiles)
    assert re.search(problem, describe(found))


def test_a_users_text_is_shown_and_not_obeyed(tmp_path):
    path = write_table(tmp_path / "a.csv", smiles=molecules(3), y=["[bold]a", "\x1b[2Jb", "c"])
    text = inspect(path, "--target", "y")
    assert "[bold]a: 1" in text
    assert "\\x1b[2Jb: 1" in text


def test_a_bad_option_is_named_as_it_was_typed(tmp_path):
    with pytest.raises(UserError, match=r"^--task: .*'regression'"):
        inspect(tmp_path, "--task", "regress")


def test_real_tables_give_their_known_counts(mirror):
    bbbp = audit(File.Settings(path=mirror / "bbbp" / "BBBP.csv", target="p_np"))
    assert (bbbp.rows, len(bbbp.rejected), bbbp.class_counts) == (2050, 11, {"0": 479, "1": 1560})
    assert (bbbp.overlap, bbbp.split_problem) == ({}, None)


def test_renumbered_copies_are_those_that_networkx_finds(tmp_path):
    rng, graphs = np.random.default_rng(0), [nx.gnm_random_graph(6, 7, seed) for seed in range(40)]
    for graph in graphs:
        nx.set_node_attributes(graph, {node: int(rng.random() < 0.1) for node in graph}, "x")
    save_graphs([from_networkx(graph).update({"y": at % 2}) for at, graph in enumerate(graphs)], tmp_path / "g")
    alike = {
        tuple(at for at, other in enumerate(graphs, 1) if nx.is_isomorphic(graph, other, operator.eq))
        for graph in graphs
    }
    found = audit(File.Settings(path=tmp_path / "g"), {"by": "random"}).duplicates
    assert [tuple(each.lines) for each in found] == sorted(lines for lines in alike if len(lines) > 1) != []


def test_mutag_has_copies_of_training_graphs_in_its_test_part(mirror):
    assert audit(File.Settings(path=mirror / "tu/MUTAG.zip"), {"by": "random"}).overlap["train/test"] == 3


def test_a_name_may_begin_with_a_tilde(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_table(tmp_path / "~assay.csv", smiles=molecules(3), y=[0, 1, 0])
    assert "3 usable" in inspect("~assay.csv", "--target", "y")
    with pytest.raises(UserError, match=r"~gone\.csv does not exist"):
        inspect("~gone.csv", "--target", "y")
