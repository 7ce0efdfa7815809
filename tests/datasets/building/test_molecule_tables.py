import csv
import json

import numpy as np
import pytest

from graphshift.datasets.building.ogb_scoring import ogb_score
from graphshift.datasets.drugood_ec50_assay import PARTS, as_table
from graphshift.graphs.store import GraphStore
from graphshift.inputs.molecules import molecule_graph
from graphshift.registry import SOURCES
from graphshift.scoring.metrics import METRICS
from graphshift.study.records import FEATURES, PREDICTIONS, find_record
from graphshift.tensor_files import read_tensors
from tests.projects import build_data, plan_with, run_all

pytestmark = pytest.mark.usefixtures("mirror")


def study_on(name, methods, **more):
    changes = {"datasets": [name], "methods": methods, "model": {"backbone": "gin", "layers": 3, "width": 64}} | more
    return plan_with(
        {f"studies/tiny/{key}": value for key, value in changes.items()} | {"methods/forest/trees": 20}
    ).study


@pytest.fixture(autouse=True)
def in_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("name", "sizes", "test_rows"),
    [
        ("esol", [902, 113, 113], 36746),
        ("freesolv", [513, 64, 65], 18932),
        ("clintox", [1184, 148, 148], 32890),
        pytest.param("sider", [1141, 143, 143], 23115, marks=pytest.mark.slow),
        pytest.param("lipophilicity", [3360, 420, 420], 196269, marks=pytest.mark.slow),
        pytest.param("drugood-ec50-assay", [4540, 2572, 2490], sum(range(7112, 9602)), marks=pytest.mark.slow),
    ],
)
def test_a_set_has_its_known_split(name, sizes, test_rows):
    build_data(study := study_on(name, ["erm"]))
    store = GraphStore(study.datasets[0].folder)
    assert [len(store.ids_in(part)) for part in ("train", "val", "test")] == sizes
    assert store.ids_in("test").sum() == test_rows


def test_a_forest_runs_on_a_side_file_whose_rows_are_the_stores():
    run_all(study := study_on("freesolv", ["forest"]))
    store, ((_, derived),) = GraphStore(study.datasets[0].folder), study.derived
    arrays, header = read_tensors(derived.folder / FEATURES)
    graph = molecule_graph(header["smiles"][100])
    np.testing.assert_array_equal(graph.x, store.graph(100).x)
    np.testing.assert_array_equal(graph.notes["fingerprint"], arrays["fingerprint"][100])
    tested, trained = (store["y"][store.ids_in(part)] for part in ("test", "train"))
    assert find_record(study.runs[0].folder, "evaluate").metrics["test"] < np.sqrt(
        np.mean((tested - trained.mean()) ** 2)
    )


def test_molhivs_smiles_are_in_the_order_of_its_graphs(mirror):
    smiles = SOURCES["molhiv"](None).smiles(mirror)
    atoms = np.loadtxt(mirror / "ogbg_molhiv/raw/num-node-list.csv.gz", int)
    assert len(smiles) == len(atoms)
    assert [len(molecule_graph(each, any_valence=True).x) for each in smiles[::200]] == atoms[::200].tolist()


def test_drugoods_json_becomes_the_mirrors_table(mirror, tmp_path):
    table, split = mirror / "drugood/ec50_assay.csv", {"iid_val": [{"smiles": "C"}]}
    rows = list(csv.DictReader(table.read_text().splitlines()))
    for theirs, ours in PARTS.items():
        fields = ((row["smiles"], int(row["active"]), int(row["assay"])) for row in rows if row["split"] == ours)
        split[theirs] = [dict(zip(("smiles", "cls_label", "domain_id"), each, strict=True)) for each in fields]
    (tmp_path / "received").write_text(json.dumps({"split": split}))
    assert as_table(tmp_path / "received").read_bytes() == table.read_bytes()


@pytest.mark.slow
def test_methods_learn_tox21_and_its_score_is_ogbs():
    methods = ["erm", "irm", "vrex", "groupdro", "gsn", "gsat", "cvg"]
    settings = {"gsat": {"final_prior": 0.9, "attend_to": "nodes"}}
    settings["cvg"] = {"beta_r": 0.1, "beta_g": 0.1}  # at weights of 1, four epochs give it only 0.60 to 0.63
    run_all(study := study_on("tox21", methods, training={"epochs": 4, "lr": 0.003}, method_settings=settings))
    store = GraphStore(study.datasets[0].folder)
    assert (store["y"].shape, round((store["y"] < 0).mean(), 2), store.ids_in("test").sum()) == (
        (7831, 12),
        0.17,
        1305780,
    )
    assert all(find_record(run.folder, "train").metrics["val"] > 0.62 for run in study.runs)

    stored = read_tensors(study.runs[0].folder / PREDICTIONS)[0]
    expected = ogb_score(
        "ogbg-moltox21", np.where(stored["test.y"] < 0, np.nan, stored["test.y"]), stored["test.logits"]
    )
    assert METRICS["roc_auc"].compute(stored["test.y"], stored["test.logits"]) == pytest.approx(expected, abs=1e-12)
