"""The one training loop. It knows no method by name, and is never handed the test split."""

import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch

from graphshift.graphs.graph_set import GraphSet
from graphshift.methods.base import Method, Setup
from graphshift.methods.clock import Clock
from graphshift.nn.optimisers import Optimiser, optimiser_for
from graphshift.scoring.labels import one_label
from graphshift.scoring.outputs import mean_loss
from graphshift.settings.shared import TrainingSettings
from graphshift.study.plugins import Breach
from graphshift.training.checkpoint import Progress, load_weights, resume, save_checkpoint, weights_of
from graphshift.training.contract import checked_logits
from graphshift.training.sampling import epoch_order
from graphshift.training.schedules import is_scheduled, learning_rate
from graphshift.training.settling import settle_statistics
from graphshift.training.steps import Divergence, EpochLog, train_step

INFERENCE_BATCH = 128


def fit(
    method: Method,
    setup: Setup,
    train: GraphSet,
    val: GraphSet | None,
    settings: TrainingSettings,
    checkpoint: Path,
    on_epoch: Callable[[Progress], None] = lambda progress: None,
    id_val: GraphSet | None = None,
) -> Progress:
    """Train, or go on training, and leave `method` with the weights of its best validation epoch.

    Without `val` that is the last epoch, with its BatchNorm statistics measured again. `id_val` chooses a second epoch,
    whose weights are in the result; it decides nothing else.
    """
    optimiser, clock = optimiser_for(method.trained_parameters, settings), setup.clock
    clock.length = settings.epochs
    progress = resume(checkpoint, method, optimiser, clock)
    while not _is_over(progress, settings):
        epoch = len(progress.history) + 1
        rng, clock.epochs_done = _seed_epoch(setup.seed, epoch), epoch - 1
        method.start_epoch(epoch)
        try:
            line = train_epoch(method, optimiser, clock, train, settings, rng) | {"epoch": epoch}
            line |= {} if val is None else validate(method, val)
            line |= {} if id_val is None else {f"id_{name}": value for name, value in validate(method, id_val).items()}
        except Divergence as divergence:
            progress.divergence = f"{divergence} in epoch {epoch}"
            return progress
        progress.history.append({"epoch": epoch} | line | {"ended_at": time.time()})
        if val is None or _is_best(method, progress.history, progress.best_epoch, "val"):
            progress.best_epoch, progress.best_weights = epoch, weights_of(method)
        if id_val is not None and _is_best(method, progress.history, progress.id_best_epoch, "id_val"):
            progress.id_best_epoch, progress.id_best_weights = epoch, weights_of(method)
        progress.reads_length |= clock.was_length_read
        save_checkpoint(checkpoint, method, optimiser, progress)
        on_epoch(progress)
    if progress.best_epoch is None:
        raise Breach(method, "is_warm", f"was false in all {settings.epochs} epochs. Mend it, or raise `epochs`")
    load_weights(method, progress.best_weights)
    if val is None:
        rng = _seed_epoch(setup.seed, len(progress.history) + 1)
        order = epoch_order(one_label(train.labels), settings.sampling, rng)
        settle_statistics(method, train.batches(settings.batch_size, order))
    return progress


def train_epoch(
    method: Method,
    optimiser: Optimiser,
    clock: Clock,
    train: GraphSet,
    settings: TrainingSettings,
    rng: np.random.Generator,
) -> dict[str, Any]:
    started, log, earlier = time.perf_counter(), EpochLog(), clock.epochs_done
    method.train()
    steps = math.ceil(len(train) / settings.batch_size)
    for batch in train.batches(settings.batch_size, epoch_order(one_label(train.labels), settings.sampling, rng)):
        clock.epochs_done = earlier + log.steps / steps
        optimiser.lr = learning_rate(settings, clock, steps)
        log.add(*train_step(method, optimiser, batch))
    means = log.means() | ({"lr": optimiser.lr} if is_scheduled(settings) else {})
    cost = {"steps": steps, "train_seconds": time.perf_counter() - started}
    return cost | means | cost  # the cost stands first, and no term can replace it


def validate(method: Method, val: GraphSet) -> dict[str, float]:
    logits, labels = predict(method, val), val.labels
    if not (np.isfinite(logits).all() and math.isfinite(loss := mean_loss(labels, logits))):
        raise Divergence("the validation logits were not finite")
    return {"val": method.task.metric.compute(labels, logits), "val_loss": loss}


@torch.no_grad()
def predict(method: Method, graphs: GraphSet) -> np.ndarray:
    """Logits, or a regression's estimates: [graphs, outputs]."""
    method.eval()
    outputs = torch.cat([checked_logits(method, batch) for batch in graphs.batches(INFERENCE_BATCH)])
    return method.task.in_target_units(outputs.cpu().numpy())


def _seed_epoch(seed: int, epoch: int) -> np.random.Generator:
    """Seeds torch too, so that a resumed run needs no stored random state."""
    rng = np.random.default_rng([seed, epoch])
    torch.manual_seed(int(rng.integers(2**63)))
    return rng


def _is_best(method: Method, history: list[dict[str, Any]], best_epoch: int | None, part: str) -> bool:
    """Whether the last epoch is the best so far, by its score on `part`. Of equal scores, the lower loss wins."""

    def merit(line: dict[str, Any]) -> tuple[float, float]:
        return method.task.metric.merit(line[part]), -line[f"{part}_loss"]

    return method.is_warm() and (best_epoch is None or merit(history[-1]) > merit(history[best_epoch - 1]))


def _is_over(progress: Progress, settings: TrainingSettings) -> bool:
    done = len(progress.history)
    if settings.patience is not None and progress.best_epoch and done - progress.best_epoch >= settings.patience:
        return True
    return done >= settings.epochs
