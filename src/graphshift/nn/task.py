"""What a model is asked to predict: its outputs, its loss and its metric."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from graphshift.graphs.schema import Schema
from graphshift.scoring.metrics import METRICS


@dataclass(frozen=True)
class TargetScale:
    """Where the training targets of a regression lie."""

    mean: float
    deviation: float
    quartiles: list[float]

    @classmethod
    def of(cls, y: np.ndarray) -> "TargetScale":
        return cls(float(y.mean()), float(y.std()) or 1.0, np.quantile(y, [0.25, 0.5, 0.75]).tolist())


class Task:
    """Classification, with one logit for two classes and a logit a class for more."""

    def __init__(self, schema: Schema) -> None:
        self.outputs = len(schema.classes) if len(schema.classes) > 2 else 1
        self.metric = METRICS[schema.metric]

    def loss(self, logits: Tensor, y: Tensor) -> Tensor:
        """Cross-entropy: [graphs, outputs] and [graphs] to [graphs]."""
        if self.outputs == 1:
            return binary_cross_entropy_with_logits(logits.squeeze(1), y.to(logits.dtype), reduction="none")
        return cross_entropy(logits, y, reduction="none")

    def loss_gradient(self, logits: Tensor, y: Tensor) -> Tensor:
        """The derivative of `loss` in the logits, [graphs, outputs]."""
        if self.outputs == 1:
            return logits.sigmoid() - y.unsqueeze(1)
        return logits.softmax(1) - torch.zeros_like(logits).scatter_(1, y.unsqueeze(1), 1.0)

    def groups(self, y: Tensor) -> Tensor:
        """Which graphs count as having the same label, for a contrastive loss: [graphs]."""
        return y

    def in_target_units(self, logits: np.ndarray) -> np.ndarray:
        """A network's outputs as they are scored and stored."""
        return logits


class Regression(Task):
    """A network predicts the standardised target z, so its settings suit a target in any unit."""

    def __init__(self, schema: Schema, scale: TargetScale) -> None:
        super().__init__(schema)
        self.scale = scale

    def loss(self, logits: Tensor, y: Tensor) -> Tensor:
        """(output - z)^2 / 2"""
        return self.loss_gradient(logits, y).squeeze(1).square() / 2

    def loss_gradient(self, logits: Tensor, y: Tensor) -> Tensor:
        return logits - ((y - self.scale.mean) / self.scale.deviation).to(logits.dtype).unsqueeze(1)

    def groups(self, y: Tensor) -> Tensor:
        """The target's quartile."""
        return torch.stack([y > quartile for quartile in self.scale.quartiles]).sum(0)

    def in_target_units(self, logits: np.ndarray) -> np.ndarray:
        return self.scale.mean + self.scale.deviation * logits.astype(np.float64)
