import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from torch_geometric.data.data import Data, DataEdgeAttr, DataTensorAttr
from torch_geometric.data.storage import GlobalStorage

from graphshift.datasets.building.download import fetch
from graphshift.datasets.building.ogb_scoring import import_ogb
from graphshift.datasets.molhiv import SPLIT_FILES, Molhiv
from graphshift.graphs.store import write_store
from graphshift.inputs.ogb_features import ATOM_CATEGORIES, BOND_CATEGORIES
from graphshift.scoring.metrics import roc_auc


def test_the_store_equals_what_ogbs_loader_reads(mirror, tmp_path):
    source = Molhiv(Molhiv.Settings())
    fetch(source.upstream[0], tmp_path / "downloads")
    store = write_store(tmp_path / "store", source.schema(), source.graphs(tmp_path / "downloads", tmp_path))
    assert (len(store), len(store["x"]), len(store["edges"])) == (41_127, 1_049_163, 2 * 1_129_688)
    assert [store["y"][store.ids_in(part)].sum() for part in SPLIT_FILES] == [1232, 81, 130]

    # With its raw files and this note in place, the loader neither prompts nor goes online.
    shutil.copytree(tmp_path / "downloads", tmp_path / "ogb")
    (tmp_path / "ogb/ogbg_molhiv/RELEASE_v1.txt").touch()
    with torch.serialization.safe_globals([Data, DataEdgeAttr, DataTensorAttr, GlobalStorage]):
        reference = import_ogb().PygGraphPropPredDataset("ogbg-molhiv", str(tmp_path / "ogb"))
    for part, name in SPLIT_FILES.items():
        np.testing.assert_array_equal(store.ids_in(part), np.sort(reference.get_idx_split()[name]))
    for number in range(0, len(store), 29):
        ours, theirs = store.graph(number), reference[number].sort(sort_by_row=False)
        for name in ("x", "edge_index", "edge_attr", "y"):
            np.testing.assert_array_equal(getattr(ours, name), theirs[name])


def test_the_vocabularies_are_ogbs():
    import_ogb()
    from ogb.utils.features import get_atom_feature_dims, get_bond_feature_dims

    assert (list(ATOM_CATEGORIES), list(BOND_CATEGORIES)) == (get_atom_feature_dims(), get_bond_feature_dims())


def test_our_roc_auc_equals_ogbs_evaluator_with_ties():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=200)
    scores = (rng.normal(size=200) + y).round()[:, None]
    assert roc_auc(y, scores) == pytest.approx(Molhiv.official_score(y, scores), abs=1e-12)


def test_ogb_is_imported_without_its_version_check_or_pyg():
    check = "from graphshift.datasets.building.ogb_scoring import import_ogb; import_ogb()"
    check += "; import sys, ogb.version as v; print(v.check_outdated, 'torch_geometric' in sys.modules)"
    found = subprocess.run([sys.executable, "-c", check], capture_output=True, text=True, check=True).stdout
    assert found.strip() == "None False"
