from typing import Any, Literal

import torch
from pydantic import Field
from torch import Tensor

from graphshift.graphs.batch import GraphBatch
from graphshift.graphs.schema import Schema
from graphshift.methods.base import LossTerms, Setup
from graphshift.methods.selective import RationaleMethod
from graphshift.nn.edge_scorer import EdgeScorer, inner_products
from graphshift.settings.search import LogUniform
from graphshift.settings.shared import TrainingSettings


class DIR(RationaleMethod):
    """Discovering invariant rationales (Wu et al., 2022): a rationale should predict well beside any graph's rest.

    With z_i the logits of rationale i, and v_j those of rest j from a head of its own,
    R_j = mean_i loss(z_i * sigmoid(v_j), y_i) and L = mean_j R_j + penalty * Var_j R_j. Inference uses z alone.
    https://arxiv.org/abs/2201.12872
    """

    name = "dir"
    search_space = {**RationaleMethod.search_space, "penalty": LogUniform(0.01, 100)}
    rounding = torch.floor

    class Settings(RationaleMethod.Settings):
        penalty: float = Field(1.0, ge=0)  # the weight of the variance
        # How an edge is scored: as in the authors' code, or as in their paper.
        scorer: Literal["mlp", "inner-product"] = "mlp"

    def __init__(self, settings: Settings, setup: Setup) -> None:
        super().__init__(settings, setup)
        self.scorer = EdgeScorer(setup.model.width) if settings.scorer == "mlp" else inner_products
        self.shortcut_head = setup.head()

    @classmethod
    def objection(cls, settings: Any, schema: Schema, training: TrainingSettings) -> str | None:
        return None if schema.classes else "it gates class logits by the shortcut's, and a regression has no logits."

    def score_edges(self, h: Tensor, batch: GraphBatch) -> Tensor:
        return self.scorer(h, batch.edges)

    def loss(self, batch: GraphBatch) -> LossTerms:
        rationale, rest = self.split(batch)
        with torch.no_grad():  # the shortcut loss trains its head and nothing else
            rest_vectors = self.embed_rest(rest)
        shortcut = self.shortcut_head(rest_vectors)
        risks = self.interventional_risks(self.classify(rationale), shortcut.detach(), batch.y)
        return {
            "risk": risks.mean(),
            "variance": self.settings.penalty * risks.var(correction=0),
            "shortcut": self.risk(shortcut, batch),
        }

    def interventional_risks(self, logits: Tensor, shortcut: Tensor, y: Tensor) -> Tensor:
        """R_j, [graphs]."""
        joint = logits.unsqueeze(0) * shortcut.sigmoid().unsqueeze(1)  # [j, i, outputs]
        return self.task.loss(joint.flatten(0, 1), torch.cat([y] * len(y))).view(len(y), -1).mean(1)
