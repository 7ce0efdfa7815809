import hashlib
import pickle
from pathlib import Path

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from graphshift.datasets.building import planetoid
from graphshift.datasets.building.download import fetch
from graphshift.datasets.cora import Cora
from graphshift.datasets.cora_degree import CoraDegree
from graphshift.datasets.cora_links import CoraLinks
from graphshift.errors import UserError
from graphshift.graphs.schema import PARTS
from graphshift.nn.words import Words
from tests.toys import gradient, store_of


def build(source, downloads, **settings):
    source = source(source.Settings(**settings))
    return store_of(source.graphs(downloads, downloads), source.schema())


def roots_in(store, part):
    return store["table_rows"][store["node_ptr"][store.ids_in(part)]]


def test_cora_equals_pygs(mirror, tmp_path):
    from torch_geometric.io import read_planetoid_data

    for upstream in Cora.upstream:
        fetch(upstream, tmp_path)
    store, edges = build(Cora, tmp_path, hops=0), planetoid.read_cora(tmp_path)[0].edges
    expected = read_planetoid_data(str(mirror / "cora"), "cora")  # the same files, whose hashes `fetch` has checked

    bags = torch.zeros(2708, store.schema.vocabulary).scatter_(1, torch.from_numpy(store["table"]).long(), 1)
    assert_close(bags[:, 1:], expected.x)
    assert sorted(np.vstack([edges, edges[:, ::-1]]).tolist()) == sorted(expected.edge_index.T.tolist())
    for part in ("train", "val", "test"):
        assert roots_in(store, part).tolist() == expected[f"{part}_mask"].nonzero().flatten().tolist()
        assert store["y"][store.ids_in(part)].tolist() == expected.y[expected[f"{part}_mask"]].tolist()


def test_the_degree_split_shares_no_degree_across_the_shift(mirror):
    store, degree = build(CoraDegree, mirror, hops=0), np.bincount(planetoid.read_cora(mirror)[0].edges.ravel())
    train, val, test, id_test = (degree[roots_in(store, part)] for part in PARTS[:4])
    assert test.max() < val.min() == val.max() < min(train.min(), id_test.min())
    assert sorted(np.concatenate([roots_in(store, part) for part in PARTS])) == list(range(2708))


@pytest.mark.slow
def test_no_stored_subgraph_of_cora_links_shows_a_held_out_link_or_its_own(mirror):
    store = build(CoraLinks, mirror)
    assert [len(store.ids_in(part)) for part in PARTS] == [2 * 4486, 2 * 264, 2 * 528, 0, 0]
    graph_of_edge = np.repeat(np.arange(len(store)), np.diff(store["edge_ptr"]))

    def keys(node_rows):
        return np.sort(store["table_rows"][node_rows]) @ [2708, 1]

    shown, asked = (
        keys(store["edges"] + store["node_ptr"][graph_of_edge, None]),
        keys(store["node_ptr"][:-1, None] + [0, 1]),
    )
    assert not (shown == asked[graph_of_edge]).any()
    assert set(shown) <= set(asked[(store["part"] == 0) & (store["y"] == 1)])
    assert len(set(asked)) == len(store)


class Intruder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_another_pickle_is_never_run(tmp_path, monkeypatch):
    (tmp_path / "cora").mkdir()
    for name, content in {"test.index": b"1", "allx": pickle.dumps(Intruder(tmp_path / "touched"))}.items():
        (tmp_path / "cora" / f"ind.cora.{name}").write_bytes(content)
        with pytest.raises(UserError, match=f"ind.cora.{name} has the wrong checksum"):
            planetoid.read_cora(tmp_path)
        monkeypatch.setitem(planetoid.CHECKSUMS, name, hashlib.sha256(content).hexdigest())
    with pytest.raises(pickle.UnpicklingError, match="it asks for pathlib"):
        planetoid.read_cora(tmp_path)
    assert not (tmp_path / "touched").exists()


def test_word_vectors_are_a_linear_map_of_the_bag_of_words():
    layer, words = Words(6, 4, dropout=0.5).eval(), torch.tensor([[3, 1, 0], [0, 0, 0], [5, 3, 3]])
    expected = torch.nn.functional.one_hot(words, 6).sum(1)[:, 1:].float() @ layer.vectors[1:]
    assert_close(layer(words), expected)
    assert_close(gradient(layer(words).sin().sum(), layer), gradient(expected.sin().sum(), layer))

    layer.vectors.data.fill_(1)
    assert set(layer.train()(torch.ones(99, 1, dtype=torch.long)).sum(1).tolist()) == {0, 8}  # a word goes whole
