"""What a model is asked to predict: its outputs, its loss and its metric."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from graphshift.graphs.schema import Schema
from graphshift.scoring.labels import one_label
from graphshift.scoring.metrics import METRICS


@dataclass(frozen=True)
class TargetScale:
    """Where the training targets of a regression lie. With several end points, `mean` and `deviation` are lists."""

    mean: Any
    deviation: Any
    quartiles: list[float]  # of the target, or of a graph's mean standardised target

    @classmethod
    def of(cls, y: np.ndarray) -> "TargetScale":
        mean, deviation = np.nanmean(y, axis=0), np.nanstd(y, axis=0)
        deviation = np.where(deviation > 0, deviation, 1.0)
        ranked = y if y.ndim == 1 else one_label((y - mean) / deviation)
        return cls(mean.tolist(), deviation.tolist(), np.quantile(ranked, [0.25, 0.5, 0.75]).tolist())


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


class SeveralLabels(Task):
    """Several end points of two classes, with a logit for each. y is [graphs, end points], and -1 in a gap.

    A graph's loss is the sum over its known cells, divided by the number that a mean training graph has. So the mean
    over graphs is the mean over known cells, and a graph's loss does not depend on its batch.
    """

    def __init__(self, schema: Schema, known_share: float) -> None:
        super().__init__(schema)
        self.outputs, self.usual_cells = len(schema.endpoints), known_share * len(schema.endpoints)

    def loss(self, logits: Tensor, y: Tensor) -> Tensor:
        cells = binary_cross_entropy_with_logits(logits, (y > 0).to(logits.dtype), reduction="none")
        return cells.where(y >= 0, 0).sum(1) / self.usual_cells

    def loss_gradient(self, logits: Tensor, y: Tensor) -> Tensor:
        return (logits.sigmoid() - y).where(y >= 0, 0) / self.usual_cells

    def groups(self, y: Tensor) -> Tensor:
        """Whether any end point is positive."""
        return (y > 0).any(1).long()


class SeveralRegressions(Regression):
    """Several measured end points, each standardised. y is [graphs, end points], and NaN in a gap.

    Gaps are weighed as in `SeveralLabels`.
    """

    def __init__(self, schema: Schema, scale: TargetScale, known_share: float) -> None:
        super().__init__(schema, scale)
        self.outputs, self.usual_cells = len(schema.endpoints), known_share * len(schema.endpoints)

    def loss(self, logits: Tensor, y: Tensor) -> Tensor:
        return self._errors(logits, y).square().sum(1) / (2 * self.usual_cells)

    def loss_gradient(self, logits: Tensor, y: Tensor) -> Tensor:
        return self._errors(logits, y) / self.usual_cells

    def groups(self, y: Tensor) -> Tensor:
        return super().groups(self._standardised(y).nanmean(1))

    def _errors(self, logits: Tensor, y: Tensor) -> Tensor:
        return (logits - self._standardised(y).nan_to_num().to(logits.dtype)).where(~y.isnan(), 0)

    def _standardised(self, y: Tensor) -> Tensor:
        return (y - y.new_tensor(self.scale.mean)) / y.new_tensor(self.scale.deviation)


def task_for(schema: Schema, scale: TargetScale | None, known_share: float) -> Task:
    if schema.endpoints:
        return SeveralRegressions(schema, scale, known_share) if scale else SeveralLabels(schema, known_share)
    return Regression(schema, scale) if scale else Task(schema)
