"""What one run of a cell costs: from its finished runs, or from a few timed steps, or else by a guess."""

import math
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from graphshift.estimators.neural import NeuralModel
from graphshift.nn.optimisers import optimiser_for
from graphshift.planning.pruning import size_of
from graphshift.planning.samples import Sample, sample_of
from graphshift.planning.stand_ins import with_random_features
from graphshift.settings.shared import ModelSettings, TrainingSettings
from graphshift.study.pace import START_UP_SECONDS, planned_epochs, timing_of
from graphshift.study.plan import Cell, Dataset
from graphshift.study.records import find_record
from graphshift.training.loop import predict
from graphshift.training.steps import train_step

TIMED_STEPS = 5
JOB_MB = 400  # a job's memory before it reads any data
COPIES_OF_WEIGHTS = 5  # in a run's folder: the checkpoint's own, its two moments and its best, and the model's
GUESSED_EPOCH_SECONDS, GUESSED_RUN_MB = 10.0, 5.0


@dataclass(frozen=True)
class Cost:
    epochs: int
    epoch_seconds: float
    memory_mb: float
    disk_mb: float
    basis: str
    is_guess: bool = False

    def seconds(self, epochs_done: int = 0) -> float:
        return 2 * START_UP_SECONDS + max(0, self.epochs - epochs_done) * self.epoch_seconds


@dataclass(frozen=True)
class _Speed:
    step: float  # seconds for each graph that is trained on
    inference: float  # and for each that is predicted
    parameters: float

    def times(self, other: "_Speed", power: int = 1) -> "_Speed":
        return _Speed(*(a * b**power for a, b in zip(vars(self).values(), vars(other).values(), strict=True)))


class Costs:
    """Timing every cell of a large study would take minutes. So each method is timed once, and each kind of data once,
    and any other cell costs its data's time multiplied by its method's factor.
    """

    def __init__(self) -> None:
        self._samples: dict[str, Sample | None] = {}
        self._of_data: dict[str, _Speed] = {}
        self._factors: dict[str, _Speed] = {}
        self._timed: set[tuple[str, str]] = set()

    def sample(self, dataset: Dataset) -> Sample | None:
        if dataset.name not in self._samples:
            self._samples[dataset.name] = sample_of(dataset)
        return self._samples[dataset.name]

    def of(self, cell: Cell) -> Cost:
        if cell.members:
            return Cost(0, 0, JOB_MB, 0, "it only averages other runs")
        if cost := _from_finished_runs(cell):
            return cost
        guess = Cost(planned_epochs(cell), GUESSED_EPOCH_SECONDS, JOB_MB, GUESSED_RUN_MB, "", is_guess=True)
        if not cell.model:
            return replace(guess, basis="a guess: it has no steps to time")
        if not (sample := self.sample(cell.dataset)):
            return replace(guess, basis="a guess, until `snakemake data` has built its graphs")
        try:
            speed, is_scaled = self._speed(cell, sample)
        except Exception as error:  # a plug-in may raise anything, and that must not hide the rest of the plan
            return replace(guess, basis=f"a guess: a timed step raised {error!r}. `graphshift train` shows where")
        sizes = sample.sizes
        seconds = sizes["train"] * speed.step + (sizes["val"] + sizes["test"] / guess.epochs) * speed.inference
        predictions = (sizes["val"] + sizes["test"]) * (16 + 4 * max(1, len(cell.dataset.classes)))
        disk_mb = (4 * COPIES_OF_WEIGHTS * speed.parameters + predictions + 400 * guess.epochs) / 1e6
        basis = "a guess, scaled from other cells' timed steps" if is_scaled else f"steps timed on {sample.description}"
        return Cost(guess.epochs, seconds, JOB_MB + sample.store_mb, disk_mb, basis, is_scaled)

    def _speed(self, cell: Cell, sample: Sample) -> tuple[_Speed, bool]:
        of_data, factor = self._of_data.get(sample.likeness), self._factors.get(cell.method)
        if of_data and factor:
            return of_data.times(factor), (sample.likeness, cell.method) not in self._timed
        speed = _timed(cell, sample)
        self._timed.add((sample.likeness, cell.method))
        factor = self._factors.setdefault(cell.method, speed.times(of_data or speed, -1))
        self._of_data.setdefault(sample.likeness, speed.times(factor, -1))
        return speed, False


def _from_finished_runs(cell: Cell) -> Cost | None:
    runs = [cell.run(int(folder.name)) for folder in cell.folder.glob("*") if folder.name.isdecimal()]
    records = {run.seed: record for run in runs if (record := find_record(run.folder, "train"))}
    runs = [run for run in runs if run.seed in records and records[run.seed].status == "finished"]
    if not (timings := [timing for run in runs if (timing := timing_of(run))]):
        return None
    return Cost(
        epochs=math.ceil(statistics.fmean(timing.epochs for timing in timings)),
        epoch_seconds=statistics.fmean(timing.epoch_seconds for timing in timings),
        memory_mb=max(records[run.seed].metrics["peak_memory_mb"] for run in runs),
        disk_mb=statistics.fmean(size_of(run.folder) for run in runs) / 1e6,
        basis="its finished runs",
    )


def _timed(cell: Cell, sample: Sample) -> _Speed:
    """On one core, as a job has. Nothing is stored."""
    derived = {each.name: each.settings for each in cell.derived}
    graphs = with_random_features(sample.store, torch.device("cpu"), derived, cell.settings.get("environments"))
    size = min(cell.training["batch_size"], sample.sizes["train"])
    batch = graphs.subset(np.random.default_rng(0).choice(len(graphs), size))
    model = NeuralModel.untrained(cell.base, cell.settings, ModelSettings(**cell.model), graphs, seed=0)
    optimiser = optimiser_for(model.method.trained_parameters, TrainingSettings(**cell.training))
    model.method.start_epoch(cell.training["epochs"])  # a method with stages spends most of its time in the last
    torch.set_num_threads(1)
    with threadpool_limits(1):
        step = _median_seconds(lambda: train_step(model.method, optimiser, next(batch.batches(size))), TIMED_STEPS)
        inference = _median_seconds(lambda: predict(model.method, batch), 1)
    return _Speed(step / size, inference / size, model.parameter_count())


def _median_seconds(action: Callable[[], object], repeats: int) -> float:
    """Of processor time, which a busy machine hardly changes. A first call warms up."""
    times = []
    for _ in range(1 + repeats):
        started = time.process_time()
        action()
        times.append(time.process_time() - started)
    return statistics.median(times[1:])
