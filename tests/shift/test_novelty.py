from itertools import islice

import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist

from graphshift.datasets.spmotif import SPMotif
from graphshift.shift.descriptors import describe
from graphshift.shift.novelty import ShapeNovelty
from graphshift.splits.parts import subsample
from tests.toys import plain_graph


def test_the_novelty_of_a_shape_equals_a_search_of_all_pairs(tmp_path):
    """On the training graphs of `spmotif-small`, which crash SciPy's tree in a process set up as a job's is."""
    torch.set_flush_denormal(True)
    graphs = list(islice(SPMotif(SPMotif.Settings(bias=0.9)).graphs(tmp_path, tmp_path), 9200))
    chosen = subsample(
        np.arange(9000), np.array([each.y for each in graphs[:9000]]), 3000, np.random.default_rng([0, 0])
    )
    train, test = [graphs[number] for number in chosen], graphs[9000:]
    scale = describe(train).std(0)
    known = np.unique(describe(train).round(9), axis=0) / scale
    spacing, distance = np.median(np.sort(cdist(known, known))[:, 1]), cdist(describe(test) / scale, known).min(1)
    assert ShapeNovelty.of(train).score(test) == pytest.approx(distance / (distance + spacing), abs=1e-6)


def test_one_training_shape_is_enough():
    known, new = plain_graph(2, [(0, 1)]), plain_graph(3, [(0, 1), (1, 2)])
    same, other = ShapeNovelty.of([known, known]).score([known, new])
    assert same == 0 < other < 1
