"""The shipped studies' cells, built in a scratch project, as things to time."""

import os
import statistics
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import torch
import yaml

from graphshift.estimators.neural import NeuralModel
from graphshift.graphs.graph_set import GraphSet
from graphshift.graphs.store import GraphStore
from graphshift.nn.optimisers import Adam
from graphshift.settings.shared import ModelSettings
from graphshift.stages.foreground import build_missing_data
from graphshift.study.loading import load_plan
from graphshift.study.plan import Cell
from graphshift.training.run_setup import load_parts
from graphshift.training.steps import train_step

ROOT = Path(__file__).parents[1]
BATCH = 32


def lay_out_project(folder):
    """This project's workflow and studies, with less of MNIST: a step costs the same, and the build is quick."""
    params = yaml.safe_load((ROOT / "params.yaml").read_text())
    params["mlflow"] = False
    params["datasets"]["mnist75sp"] = {"scale": 0.1}
    params["studies"]["wide"] = {"base": "molhiv", "model": {"layers": 5, "width": 300}}
    (folder / "params.yaml").write_text(yaml.safe_dump(params))
    for name in ("Snakefile", "workflow", "profiles"):
        (folder / name).symlink_to(ROOT / name)


@dataclass
class Workload:
    cell: Cell
    store: GraphStore
    graphs: GraphSet

    def new_model(self):
        cell = self.cell
        return NeuralModel.untrained(cell.base, cell.settings, ModelSettings(**cell.model), self.graphs, seed=0)

    def steps(self, model=None):
        """Each `next` takes one training step, from fetching the batch to updating the weights."""
        method, rng = (model or self.new_model()).method, np.random.default_rng(0)
        optimiser = Adam(method.trained_parameters, lr=1e-3)
        while True:
            for batch in self.graphs.batches(
                BATCH, rng.permutation(len(self.graphs))[: len(self.graphs) // BATCH * BATCH]
            ):
                yield train_step(method, optimiser, batch)

    def __str__(self):
        model = ModelSettings(**self.cell.model)
        return f"{self.cell.dataset.name}, {model.layers} {model.backbone} of {model.width}"


@cache
def workload(study, dataset, method, device):
    """None for real data without a mirror: a benchmark does not start downloads."""
    (cell,) = (c for c in load_plan(study).study.cells if (c.dataset.name, c.method) == (dataset, method))
    if cell.dataset.is_downloaded and not os.environ.get("GRAPHSHIFT_MIRROR"):
        print(f"Skipping {dataset}: GRAPHSHIFT_MIRROR is not set.")
        return None
    build_missing_data(cell)
    store = GraphStore(cell.dataset.folder)
    return Workload(cell, store, load_parts(cell, store, ("train",), device)["train"])


def interleaved(contenders, device, rounds=15, turn_seconds=0.25):
    """Each contender's median milliseconds a step. They take equal turns, so a noisy moment hits them all.

    A contender is an iterator of steps, or a function that takes a whole turn and returns its milliseconds a step.
    """

    def take_turn(steps):
        started, taken = time.perf_counter(), 0
        while time.perf_counter() - started < turn_seconds:
            next(steps)
            taken += 1
        if device.type == "cuda":
            torch.cuda.synchronize()
        return 1000 * (time.perf_counter() - started) / taken

    times = {name: [] for name in contenders}
    for _ in range(1 + rounds):
        for name, contender in contenders.items():
            times[name].append(contender(turn_seconds) if callable(contender) else take_turn(contender))
    return {name: statistics.median(taken[1:]) for name, taken in times.items()}  # the first round warms up
