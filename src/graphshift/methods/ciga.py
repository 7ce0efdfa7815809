from contextlib import nullcontext

import torch
from pydantic import Field
from torch import Tensor

from graphshift.graphs.batch import GraphBatch
from graphshift.methods.base import LossTerms, Setup
from graphshift.methods.selective import RationaleMethod
from graphshift.nn.contrast import are_equal, contrast, mean_where
from graphshift.nn.edge_scorer import EdgeScorer
from graphshift.settings.search import OneOf


class CIGA(RationaleMethod):
    """Causality-inspired invariant graph learning (Chen et al., 2022): rationales of one label should be alike.

    L = R + alpha * contrast + beta * hinge. The hinge pushes whatever else predicts the label into the rest, as long
    as the rest predicts worse than the rationale. With beta = 0 this is CIGAv1, otherwise CIGAv2.
    https://arxiv.org/abs/2202.05441
    """

    name = "ciga"
    search_space = {
        **RationaleMethod.search_space,
        "alpha": OneOf(0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0),
        "beta": OneOf(0.5, 1.0, 2.0),
    }

    class Settings(RationaleMethod.Settings):
        alpha: float = Field(4.0, ge=0)  # the weight of the contrast
        beta: float = Field(1.0, ge=0)  # the weight of the hinge
        temperature: float = Field(1.0, gt=0)  # of the contrast
        detach_hinge: bool = False  # the hinge then trains its own head alone, as in the authors' code

    def __init__(self, settings: Settings, setup: Setup) -> None:
        super().__init__(settings, setup)
        self.scorer = EdgeScorer(setup.model.width)
        self.rest_head = setup.head()

    def score_edges(self, h: Tensor, batch: GraphBatch) -> Tensor:
        return self.scorer(h, batch.edges)

    def loss(self, batch: GraphBatch) -> LossTerms:
        rationale, rest = self.split(batch)
        losses = self.task.loss(self.classify(rationale), batch.y)
        unlikeness = supervised_contrast(
            rationale.nodes.sum(rationale.x), self.task.groups(batch.y), self.settings.temperature
        )
        terms = {"risk": losses.mean(), "contrast": self.settings.alpha * unlikeness}
        if self.settings.beta:
            with torch.no_grad() if self.settings.detach_hinge else nullcontext():
                rest_vectors = self.embed_rest(rest)
            rest_losses = self.task.loss(self.rest_head(rest_vectors), batch.y)
            terms["hinge"] = self.settings.beta * mean_where(rest_losses, rest_losses > losses)
        return terms


def supervised_contrast(vectors: Tensor, y: Tensor, temperature: float) -> Tensor:
    """A graph's positives are the others that have its label, and its negatives all the rest."""
    same_label, is_self = are_equal(y), torch.eye(len(y), dtype=torch.bool, device=y.device)
    return contrast(vectors, same_label & ~is_self, ~same_label, temperature)
