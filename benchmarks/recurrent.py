"""The recurrent backbones, level by level, against the recursion that the tests hold them to."""

import itertools
import statistics
import time
from functools import partial

import numpy as np
import torch

from benchmarks.workloads import BATCH, workload
from graphshift.registry import BACKBONES
from graphshift.settings.shared import ModelSettings
from tests.nn.recursive_lstms import REFERENCES

WIDTH, ROUNDS = 64, 9


def against_recursion(device):
    """One layer, forward and backward, on batches of the treebank. Our time includes cutting and planning the batch."""
    if not (load := workload("trees", "sst-trees", "n-ary", torch.device("cpu"))):
        return
    batches = np.random.default_rng(0).permutation(len(load.graphs))[: (1 + ROUNDS) * BATCH].reshape(-1, BATCH)
    for name, reference in REFERENCES.items():
        layer = BACKBONES[name].build(ModelSettings(width=WIDTH), 0)
        contenders = {"ours": partial(by_level, layer, load), "recursion": partial(by_node, reference, layer, load)}
        times = {side: [] for side in contenders}
        for positions, (side, contender) in itertools.product(batches, contenders.items()):
            started = time.process_time()  # CPU time, in turns, so that a busy machine moves no ratio
            torch.autograd.grad(contender(positions), list(layer.parameters()))
            times[side].append(1000 * (time.process_time() - started))
        ours, theirs = (statistics.median(taken[1:]) for taken in times.values())  # the first round warms up
        yield {"backbone": name, "by level, ms": ours, "recursion, ms": theirs, "ratio": theirs / ours}


def by_level(layer, load, positions):
    batch = next(load.graphs.batches(BATCH, positions))
    return layer(torch.randn(len(batch.x), WIDTH), batch.edges).sum()


def by_node(reference, layer, load, positions):
    graphs = map(load.store.graph, load.graphs.ids[positions])
    return sum(reference(layer, graph, torch.randn(len(graph.x), WIDTH)).sum() for graph in graphs)
