"""A model of molecules that is fitted in one go, and is nothing but arrays."""

import time
from abc import abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import torch

from graphshift.estimators.base import Model
from graphshift.files import damaged
from graphshift.graphs.graph_set import GraphSet
from graphshift.graphs.schema import ATTRIBUTES, Schema
from graphshift.scoring.metrics import METRICS
from graphshift.scoring.outputs import mean_loss
from graphshift.settings.shared import ModelSettings, TrainingSettings
from graphshift.study.learner import Learner
from graphshift.tensor_files import Arrays, read_tensors, write_tensors
from graphshift.training.checkpoint import Progress


class OneShot(Learner, Model):
    telltale: ClassVar[str]  # an array that only this kind of model has

    def __init__(self, settings: dict[str, Any], classes: int, seed: int, arrays: Arrays) -> None:
        self.settings: Any = self.Settings(**settings)
        self.classes, self.seed, self.arrays = classes, seed, arrays

    @abstractmethod
    def learn(self, train: GraphSet) -> Arrays: ...

    @classmethod
    def objection(cls, settings: Any, schema: Schema, training: TrainingSettings) -> str | None:
        if not (schema.molecules or schema.has_smiles):
            return "it needs fingerprints, which only a data set of molecules has."
        return None

    @classmethod
    def untrained(
        cls, method: str, settings: dict[str, Any], model: ModelSettings, graphs: GraphSet, seed: int
    ) -> Self:
        return cls(settings, len(graphs.schema.classes), seed, {})

    def fit(
        self,
        train: GraphSet,
        val: GraphSet | None,
        training: TrainingSettings,
        checkpoint: Path,
        on_epoch: Callable[[Progress], None] = lambda progress: None,
        id_val: GraphSet | None = None,
    ) -> Progress:
        started, self.arrays = time.perf_counter(), self.learn(train)
        line = {"epoch": 1, "steps": getattr(self.settings, "trees", 1), "train_seconds": time.perf_counter() - started}
        if val is not None:
            outputs, metric = self.predict(val), METRICS[val.schema.metric]
            line |= {"val": metric.compute(val.labels, outputs), "val_loss": mean_loss(val.labels, outputs)}
        return Progress([line], best_epoch=1)

    def save(self, path: Path, weights: Arrays | None = None) -> None:
        header = {"settings": self.settings.model_dump(), "classes": self.classes, "seed": self.seed}
        write_tensors(path, self.arrays, header)

    @classmethod
    def load(cls, path: Path, device: torch.device) -> Self:
        arrays, header = read_tensors(path)
        if cls.telltale not in arrays:
            raise damaged(path, f"it holds no {cls.name}")
        return cls(header["settings"], header["classes"], header["seed"], arrays)


def further_features(graphs: GraphSet) -> np.ndarray:
    """The user's own numeric columns, standardised: [graphs, columns]."""
    return graphs.note(ATTRIBUTES) if graphs.schema.attributes else np.empty((len(graphs), 0), np.float32)
