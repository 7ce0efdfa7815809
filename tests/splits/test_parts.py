from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphshift.errors import UserError
from graphshift.settings.shared import SplitSettings
from graphshift.splits.parts import make_split, require_scorable, subsample
from tests.toys import plain_graph, random_graphs, store_of


@given(st.lists(st.integers(0, 3), min_size=1, max_size=60), st.integers(1, 70))
def test_a_subsample_keeps_each_class_share_to_within_one_graph(labels, limit):
    labels = np.array(labels)
    chosen = subsample(np.arange(len(labels)), labels, limit, np.random.default_rng(0))
    assert len(set(chosen)) == len(chosen) == min(limit, len(labels))
    expected = np.bincount(labels, minlength=4) * len(chosen) / len(labels)
    assert np.abs(np.bincount(labels[chosen], minlength=4) - expected).max() <= 1


def store_with(parts):
    graphs = random_graphs(len(parts), "categorical")
    return store_of([replace(graph, part=part) for graph, part in zip(graphs, parts, strict=True)], "categorical")


def test_the_split_seed_moves_a_subsample_within_its_part():
    store = store_with(["train"] * 30 + ["val"] * 4 + ["test"] * 4)
    first, second = (make_split(store, SplitSettings(max_train=10, seed=seed)) for seed in (0, 1))
    assert set(first["train"]) != set(second["train"])
    assert first["train"].max() < 30
    assert first["test"].tolist() == [34, 35, 36, 37]


def test_a_part_with_one_class_stops_at_the_split_with_its_counts():
    store = store_with(["train", "train", "val", "test", "val", "test"])
    with pytest.raises(UserError, match=r"val split of 'mine' has fewer than two classes \(2 of 'no', 0 of 'yes'\)"):
        require_scorable("mine", store, make_split(store, SplitSettings()), SplitSettings())


def test_the_largest_training_graphs_of_each_class_can_validate():
    store = store_of([plain_graph(nodes + 5 * y, [], y) for y in range(2) for nodes in range(1, 11)], "weighted")
    split = make_split(store, SplitSettings(validate_on_largest=0.2))
    assert split["val"].tolist() == [8, 9, 18, 19]
    assert split["train"].tolist() == [*range(8), *range(10, 18)]
