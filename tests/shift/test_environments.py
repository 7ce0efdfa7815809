from dataclasses import replace
from itertools import takewhile

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from graphshift.datasets.spmotif import SPMotif
from graphshift.features.inferred import Inferred
from graphshift.graphs.store import write_store
from graphshift.shift.descriptors import describe
from graphshift.shift.environments import Environments
from tests.toys import plain_graph, random_graph, store_of


def infer(store, train):
    return Inferred.compute(Inferred.Settings(), store, {"train": np.asarray(train)})


def training_motifs(bias, scale=0.1):
    source = SPMotif(SPMotif.Settings(bias=bias, scale=scale))
    return source.schema(), list(takewhile(lambda graph: graph.part == "train", source.graphs(None, None)))


@pytest.mark.parametrize("bias", [1 / 3, 0.9])
def test_sp_motifs_bases_are_found_and_the_record_says_how_well(bias, tmp_path):
    store = write_store(tmp_path, *training_motifs(bias))
    computed = infer(store, range(len(store)))
    agreement = adjusted_rand_score(store["column.base"], computed.arrays["values"][:, 0])
    assert computed.metrics["ari/base"] == agreement >= 0.85
    assert computed.header["categories"] == [computed.metrics["environments"]] == [3]


def test_without_the_floor_common_counts_make_clusters_of_their_own():
    assert Environments(describe(training_motifs(1 / 3)[1]), floor_share=0).count > 4


def test_the_floor_is_lowered_until_no_environment_holds_nearly_everything():
    centres = np.repeat([0.0, 3, 12], [450, 450, 100])[:, None]  # the far few make the near two look alike
    points = centres + np.random.default_rng(0).normal(scale=0.1, size=centres.shape)
    assert Environments(points, floor_share=0.2).largest_share == 0.9
    assert np.bincount(Environments.of(points).assign(points)).tolist() == [450, 450, 100]


def test_labels_features_columns_and_other_splits_change_nothing():
    rng, train = np.random.default_rng(0), np.arange(0, 120, 2)
    graphs = [random_graph(rng, nodes=12, density=rng.choice([0.1, 0.9])) for _ in range(120)]
    changed = [
        plain_graph(40, []) if number % 2 else replace(graph, y=0, x=-graph.x, columns={"site": 0})
        for number, graph in enumerate(graphs)
    ]
    first, second = (infer(store_of(each), train) for each in (graphs, changed))
    assert first.metrics["environments"] > 1
    np.testing.assert_array_equal(first.arrays["values"], second.arrays["values"])
    assert set(first.arrays["values"][1::2, 0]) == {-1}


def test_a_few_odd_graphs_join_a_large_environment():
    rng = np.random.default_rng(0)
    centres = np.repeat([[0, 0], [10, 0], [10, 9]], [120, 277, 3], axis=0)
    found = Environments.of(points := centres + rng.normal(scale=0.1, size=centres.shape))
    assert found.mixture.n_clusters_ == 3
    assert set(found.assign(points)) == {0, 1}
    assert found.assign(points[:-3]).tolist() == [1] * 120 + [0] * 277


@pytest.mark.parametrize("count", [1, 50])
def test_graphs_of_one_shape_are_one_environment_with_a_warning(count, capsys):
    computed = infer(store_of([plain_graph(3, [(0, 1)])] * count, "weighted"), range(count))
    assert computed.header["categories"] == [1]
    assert "nothing to compare" in capsys.readouterr().err
