"""The contract of a model. Networks, trees and the Gaussian process implement it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import torch

from graphshift.graphs.graph_set import GraphSet
from graphshift.settings.shared import ModelSettings, TrainingSettings
from graphshift.tensor_files import Arrays
from graphshift.training.checkpoint import Progress


class Estimate(NamedTuple):
    outputs: np.ndarray  # [graphs, outputs]
    spread: np.ndarray | None = None  # a standard deviation for each, from a regression that knows how sure it is

    def arrays(self, part: str, graphs: GraphSet) -> Arrays:
        """As a run stores them."""
        spread = {} if self.spread is None else {f"{part}.spread": self.spread}
        return {f"{part}.ids": graphs.ids, f"{part}.y": graphs.labels, f"{part}.logits": self.outputs, **spread}


class Model(ABC):
    @classmethod
    @abstractmethod
    def untrained(
        cls, method: str, settings: dict[str, Any], model: ModelSettings, graphs: GraphSet, seed: int
    ) -> Self:
        """`graphs` are those that it will train on."""

    @abstractmethod
    def fit(
        self,
        train: GraphSet,
        val: GraphSet | None,
        training: TrainingSettings,
        checkpoint: Path,
        on_epoch: Callable[[Progress], None] = lambda progress: None,
        id_val: GraphSet | None = None,
    ) -> Progress:
        """End as the model was in its best epoch on `val`, or without `val` in its last.

        A model that has epochs also returns the weights of its best on `id_val`.
        """

    @abstractmethod
    def predict(self, graphs: GraphSet) -> np.ndarray:
        """Logits, or a regression's estimates: [graphs, outputs]."""

    def estimate(self, graphs: GraphSet) -> Estimate:
        return Estimate(self.predict(graphs))

    def explain(self, graphs: GraphSet) -> dict[str, np.ndarray]:
        """What the predictions rest on, joined over the graphs in their order."""
        return {}

    @abstractmethod
    def parameter_count(self) -> int: ...

    @abstractmethod
    def save(self, path: Path, weights: Arrays | None = None) -> None:
        """With `weights` from `fit`, in place of its present ones."""

    @classmethod
    @abstractmethod
    def load(cls, path: Path, device: torch.device) -> Self: ...
