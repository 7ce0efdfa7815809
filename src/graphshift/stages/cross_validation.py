"""A run's predictions for each of its training and validation graphs, by a model that never saw that graph's fold."""

from collections.abc import Callable

import numpy as np

from graphshift.estimators.base import Model
from graphshift.graphs.graph_set import GraphSet
from graphshift.settings.shared import TrainingSettings
from graphshift.study.plan import Run
from graphshift.study.records import FOLDS
from graphshift.tensor_files import Arrays, read_tensors
from graphshift.training.steps import Divergence


def cross_validate(run: Run, untrained: Callable[[GraphSet], Model], pool: GraphSet, epochs: int) -> Arrays:
    """`folds.ids`, `folds.y` and so on. A network trains for `epochs`, so that no fold chooses its own epoch."""
    folds = read_tensors(run.cell.dataset.split_folder / FOLDS)[0]["fold"][pool.ids]
    training = TrainingSettings.model_validate(run.cell.training | {"epochs": epochs})
    pieces: list[Arrays] = []
    checkpoints = {fold: run.folder / f"checkpoint-fold-{fold}.safetensors" for fold in np.unique(folds[folds >= 0])}
    for fold, checkpoint in checkpoints.items():
        train, held_out = (pool.subset(np.flatnonzero(rows)) for rows in (folds != fold, folds == fold))
        if divergence := (model := untrained(train)).fit(train, None, training, checkpoint).divergence:
            raise Divergence(f"{divergence} of fold {fold + 1}")
        estimate = model.estimate(held_out)
        if not np.isfinite(estimate.outputs).all():
            raise Divergence(f"the logits of fold {fold + 1} were not finite")
        pieces.append(estimate.arrays("folds", held_out))
    for checkpoint in checkpoints.values():
        checkpoint.unlink(missing_ok=True)
    return {name: np.concatenate([piece[name] for piece in pieces]) for name in next(iter(pieces), ())}
