"""The one training loop. It knows no method by name, and is never handed the test split."""

import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from graphshift.graphs.batch import GraphBatch
from graphshift.graphs.graph_set import GraphSet
from graphshift.methods.base import Method
from graphshift.nn.adam import Adam
from graphshift.scoring.outputs import mean_loss
from graphshift.settings.shared import TrainingSettings
from graphshift.training.checkpoint import Progress, load_weights, resume, save_checkpoint, weights_of
from graphshift.training.sampling import epoch_order
from graphshift.training.settling import settle_statistics

INFERENCE_BATCH = 128


class Divergence(Exception):
    """Something stopped being a finite number."""


def fit(
    method: Method,
    train: GraphSet,
    val: GraphSet | None,
    settings: TrainingSettings,
    seed: int,
    checkpoint: Path,
    on_epoch: Callable[[Progress], None] = lambda progress: None,
) -> Progress:
    """Train, or go on training, and leave `method` with the weights of its best validation epoch.

    Without `val` that is the last epoch, with its BatchNorm statistics measured again.
    """
    optimiser = Adam(method.trained_parameters, settings.lr, settings.weight_decay)
    progress = resume(checkpoint, method, optimiser)
    while not _is_over(progress, settings):
        epoch = len(progress.history) + 1
        rng = _seed_epoch(seed, epoch)
        method.start_epoch(epoch)
        try:
            line = {"epoch": epoch, **train_epoch(method, optimiser, train, settings, rng)}
            line |= {} if val is None else validate(method, val)
        except Divergence as divergence:
            progress.divergence = f"{divergence} in epoch {epoch}"
            return progress
        progress.history.append(line | {"ended_at": time.time()})
        if val is None or (method.is_warm() and _is_best(method, line, progress)):
            progress.best_epoch, progress.best_weights = epoch, weights_of(method)
        save_checkpoint(checkpoint, method, optimiser, progress)
        on_epoch(progress)
    load_weights(method, progress.best_weights)
    if val is None:
        order = epoch_order(train.labels, settings.sampling, _seed_epoch(seed, len(progress.history) + 1))
        settle_statistics(method, train.batches(settings.batch_size, order))
    return progress


def train_step(method: Method, optimiser: Adam, batch: GraphBatch) -> tuple[list[str], Tensor]:
    """The names of the loss terms, and their values, [terms], still on the device."""
    terms = method.loss(batch)
    values = torch.stack(list(terms.values()))
    optimiser.minimise(values.sum())
    return list(terms), values.detach()


def train_epoch(
    method: Method, optimiser: Adam, train: GraphSet, settings: TrainingSettings, rng: np.random.Generator
) -> dict[str, Any]:
    started = time.perf_counter()
    method.train()
    steps = math.ceil(len(train) / settings.batch_size)
    order = epoch_order(train.labels, settings.sampling, rng)
    for step, batch in enumerate(train.batches(settings.batch_size, order)):
        names, values = train_step(method, optimiser, batch)
        if step == 0:
            log = values.new_empty(steps, len(names))
        log[step] = values

    # Checked once an epoch, because a look at each step would make a GPU wait. The first bad step names the cause.
    terms = log.cpu().double().numpy()
    if (is_bad := ~np.isfinite(terms)).any():
        first = is_bad[is_bad.any(axis=1).argmax()]
        culprits = ", ".join(f"'{name}'" for name, bad in zip(names, first, strict=True) if bad)
        raise Divergence(f"the loss term {culprits} was not finite")
    means = dict(zip(names, terms.mean(axis=0).tolist(), strict=True))
    return {"steps": steps, "train_seconds": time.perf_counter() - started, "loss": sum(means.values()), **means}


def validate(method: Method, val: GraphSet) -> dict[str, float]:
    logits, labels = predict(method, val), val.labels
    if not (np.isfinite(logits).all() and math.isfinite(loss := mean_loss(labels, logits))):
        raise Divergence("the validation logits were not finite")
    return {"val": method.task.metric.compute(labels, logits), "val_loss": loss}


@torch.no_grad()
def predict(method: Method, graphs: GraphSet) -> np.ndarray:
    """Logits, or a regression's estimates: [graphs, outputs]."""
    method.eval()
    outputs = torch.cat([method(batch) for batch in graphs.batches(INFERENCE_BATCH)])
    return method.task.in_target_units(outputs.cpu().numpy())


def _seed_epoch(seed: int, epoch: int) -> np.random.Generator:
    """Seeds torch too, so that a resumed run needs no stored random state."""
    rng = np.random.default_rng([seed, epoch])
    torch.manual_seed(int(rng.integers(2**63)))
    return rng


def _is_best(method: Method, line: dict[str, Any], progress: Progress) -> bool:
    """By the validation score; of equal scores, the lower validation loss wins."""

    def merit(line: dict[str, Any]) -> tuple[float, float]:
        return method.task.metric.merit(line["val"]), -line["val_loss"]

    return progress.best_epoch is None or merit(line) > merit(progress.best)


def _is_over(progress: Progress, settings: TrainingSettings) -> bool:
    done = len(progress.history)
    if settings.patience is not None and progress.best_epoch and done - progress.best_epoch >= settings.patience:
        return True
    return done >= settings.epochs
