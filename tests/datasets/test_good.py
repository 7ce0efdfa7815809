"""The check values are those of GOOD's own generator and splitter."""

import functools
import itertools
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphshift.datasets.building.good_splits import good_splits
from graphshift.datasets.good_hiv import GOODHIV, SCAFFOLD_RANKS
from graphshift.datasets.good_motif import BASES, GOODMotif, build_base
from graphshift.graphs.store import write_store
from graphshift.scoring.metrics import METRICS
from graphshift.shift.shortcuts import find_shortcuts

PARTS = ("train", "id_val", "id_test", "val", "test")
HIV = {  # sizes, positives, and the sums of the row numbers of train and test
    ("scaffold", "covariate"): ([24682, 4112, 4112, 4113, 4108], [924, 176, 136, 126, 81], [511381165, 81436806]),
    ("scaffold", "concept"): ([15209, 3258, 3258, 9365, 10037], [584, 123, 118, 235, 383], [314451229, 205184033]),
    ("size", "covariate"): ([26169, 4112, 4112, 2773, 3961], [992, 173, 159, 56, 63], [557572594, 60467078]),
    ("size", "concept"): ([14454, 3096, 3096, 9956, 10525], [486, 104, 102, 345, 406], [311819609, 203998405]),
}


def figures(parts, y):
    sizes, positives = ([int(count(parts[part])) for part in PARTS] for count in (len, lambda rows: y[rows].sum()))
    return sizes, positives, [int(np.sum(parts[part])) for part in ("train", "test")]


@pytest.mark.parametrize("domain", ["scaffold", "size"])
def test_hivs_splits_are_goods_row_for_row(domain, mirror):
    y, atoms = (np.loadtxt(mirror / f"ogbg_molhiv/raw/{name}.csv.gz", int) for name in ("graph-label", "num-node-list"))
    keys = atoms if domain == "size" else np.loadtxt(SCAFFOLD_RANKS, int)
    splits = good_splits(keys.tolist(), y.tolist(), is_descending=domain == "size")
    for shift in ("covariate", "concept"):
        assert figures(splits[shift].parts, y) == HIV[domain, shift]
    assert [len(rows) for rows in splits["no-shift"].parts.values()] == [24676, 8225, 8226]


def test_the_store_of_hivs_size_concept_has_its_split_and_the_audit_finds_its_leak(mirror, tmp_path):
    source = GOODHIV(GOODHIV.Settings(domain="size", shift="concept"))
    store = write_store(tmp_path, source.schema(), source.graphs(mirror, tmp_path))
    parts = {part: store.ids_in(part) for part in PARTS}
    assert figures(parts, store["y"]) == HIV["size", "concept"]
    names = np.array(store.schema.columns["environment"].values)
    found = [set(names[store["column.environment"][parts[part]]]) for part in ("train", "id_test", "val", "test")]
    assert found == [{"1", "2", "3"}, {"1", "2", "3"}, {"val"}, {"test"}]

    size, _ = find_shortcuts(store, parts, METRICS["roc_auc"])
    assert [round(100 * size.reversed_scores[part], 1) for part in ("train", "val", "test")] == [29.5, 92.5, 95.3]
    assert size.parts_against == ["val", "test"]


def test_the_ranks_are_those_of_19089_scaffolds():
    ranks = np.loadtxt(SCAFFOLD_RANKS, int)
    assert (len(ranks), len(set(ranks)), ranks.max()) == (41_127, 19_089, 19_088)


@given(st.integers(0, 99), st.integers(20, 200), st.booleans())
def test_every_row_has_one_part_and_a_covariate_split_never_divides_a_domain(seed, domains, is_descending):
    rng = np.random.default_rng(seed)
    keys, y = rng.integers(domains, size=400), rng.integers(2, size=400)
    splits = good_splits(keys.tolist(), y.tolist(), is_descending)
    for split in splits.values():
        assert sorted(itertools.chain(*split.parts.values())) == list(range(400))
        assert set(split.environments) == set(range(400)) - {*split.parts["val"], *split.parts["test"]}
    covariate, keys = splits["covariate"], -keys if is_descending else keys
    ranks = [covariate.environment_of(row, part) for part, rows in covariate.parts.items() for row in rows]
    ordered = sorted(set(zip(keys[list(itertools.chain(*covariate.parts.values()))], ranks, strict=True)))
    assert len(ordered) == len(set(keys))
    assert [rank for _, rank in ordered] == sorted(rank for _, rank in ordered)


@pytest.mark.parametrize("width", range(1, 18))
def test_the_bases_are_networkxs(width):
    tree = nx.balanced_tree(2, max(1, int(np.log2(width)) - 1))
    expected = [nx.wheel_graph(width), tree, nx.ladder_graph(width), nx.star_graph(width), nx.path_graph(width)]
    for kind, graph in zip(BASES, expected, strict=True):
        nodes, edges, _ = build_base(kind, width)
        assert (nodes, sorted(edges)) == (len(graph), sorted(tuple(sorted(edge)) for edge in graph.edges))


@functools.cache
def motifs(domain, shift, part):
    source, rng = GOODMotif(GOODMotif.Settings(domain=domain, shift=shift)), np.random.default_rng(0)
    return [source.draw_graph(part, rng) for _ in range(6000)]


@pytest.mark.parametrize(
    ("domain", "shift", "part", "means"),
    [
        ("basis", "covariate", "train", (17.0, 48.6)),
        ("basis", "covariate", "val", (16.0, 33.4)),
        ("basis", "covariate", "test", (15.0, 31.6)),
        ("size", "covariate", "train", (16.9, 43.6)),
        ("size", "covariate", "val", (39.4, 106.9)),
        ("size", "covariate", "test", (87.8, 241.4)),
        ("basis", "concept", "train", (17.0, 48.6)),
        ("size", "concept", "train", (51.9, 141.3)),
    ],
)
def test_motif_has_goods_mean_nodes_and_edges(domain, shift, part, means):
    sizes = np.array([(len(graph.x), graph.edge_index.shape[1]) for graph in motifs(domain, shift, part)])
    assert (abs(sizes.mean(0) - means) < 3 * sizes.std(0) / len(sizes) ** 0.5 + 0.05).all()


@pytest.mark.parametrize(("part", "bias"), [("train", 0.97), ("id_test", 0.97), ("val", 0.3), ("test", 0.0)])
def test_the_motif_gives_the_label_but_for_noise_and_the_base_goes_with_it_by_the_bias(part, bias):
    def motif_of(graph):
        inner = nx.Graph(graph.edge_index[:, graph.edge_notes["motif"]].T.tolist())
        return [nx.is_isomorphic(inner, each) for each in shapes].index(True)

    shapes, graphs = (
        [nx.house_graph(), nx.cycle_graph(5), nx.complete_bipartite_graph(2, 3)],
        motifs("basis", "concept", part)[:2000],
    )
    found = np.array([(motif_of(graph), graph.y, graph.columns["base"]) for graph in graphs])
    assert np.mean(found[:, 0] == found[:, 1]) == pytest.approx(0.9 + 0.1 / 3, abs=0.02)
    assert np.mean(found[:, 0] == found[:, 2]) == pytest.approx(bias + (1 - bias) / 3, abs=0.03)


@pytest.mark.parametrize(
    ("shift", "sizes"),
    [("covariate", [180, 30, 30, 30, 30]), ("concept", [126, 27, 27, 60, 60]), ("no-shift", [180, 0, 0, 60, 60])],
)
def test_motifs_parts_have_goods_shares(shift, sizes):
    parts = [graph.part for graph in GOODMotif(GOODMotif.Settings(shift=shift, scale=0.01)).graphs(Path(), Path())]
    assert [parts.count(part) for part in PARTS] == sizes
