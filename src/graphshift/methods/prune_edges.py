from typing import Any, Literal

import torch
from pydantic import Field
from torch import Tensor

from graphshift.graphs.batch import GraphBatch
from graphshift.graphs.schema import Schema
from graphshift.graphs.segments import Segments
from graphshift.graphs.subgraphs import top_share
from graphshift.methods.base import LossTerms, Setup
from graphshift.methods.erm import ERM
from graphshift.nn.blocks import mlp
from graphshift.nn.divergences import with_logistic_noise
from graphshift.settings.search import LogUniform, OneOf
from graphshift.settings.shared import TrainingSettings

TEMPERATURE = 0.2


class PruneEdges(ERM):
    """PrunE (Yao et al., 2025): drop the few edges that look most spurious, in place of finding all the causal ones.

    Training keeps an edge, k = 1, with a learnt chance p, and inference weighs it by p. For each graph, L = loss
    + size_weight * (mean k - ratio)^2 + tail_weight * mean |p - 1 / edges|, the last over the share `tail` of its edges
    with the lowest p. https://arxiv.org/abs/2506.05957
    """

    name = "prune-edges"
    step_cost = 2
    search_space = {
        **ERM.search_space,
        "ratio": OneOf(0.5, 0.75, 0.85),
        "tail": OneOf(0.5, 0.7, 0.9),
        "size_weight": OneOf(10.0, 40.0),
        "tail_weight": LogUniform(0.001, 0.1),
    }

    class Settings(ERM.Settings):
        ratio: float = Field(0.85, gt=0, le=1)  # the aim for the share of edges that are kept
        tail: float = Field(0.9, gt=0, le=1)  # the share of edges that are pushed towards being dropped
        size_weight: float = Field(10.0, ge=0)  # the weight of the distance from `ratio`
        tail_weight: float = Field(0.001, ge=0)  # the weight of that push
        # `lopsided` is the authors' code: 4 times the whole batch's excess, or once its shortfall.
        size_cost: Literal["squared", "lopsided"] = "squared"
        plain_epochs: int = Field(0, ge=0)  # this many first epochs train on whole graphs
        selector_layers: int = Field(2, ge=1)  # of the network that scores the edges

    def __init__(self, settings: Settings, setup: Setup) -> None:
        super().__init__(settings, setup)
        self.selector, self.prunes = setup.encoder(layers=settings.selector_layers), True
        self.scorer = mlp(setup.model.width, 2 * setup.model.width, 1)

    def forward(self, batch: GraphBatch) -> Tensor:
        return super().forward(batch.with_edges_scaled(self.mask(self.score(batch))) if self.prunes else batch)

    def loss(self, batch: GraphBatch) -> LossTerms:
        if not self.prunes:
            return super().loss(batch)
        mask, graphs = self.mask(scores := self.score(batch)), batch.edges_by_graph
        return {
            "risk": self.risk(super().forward(batch.with_edges_scaled(mask)), batch),
            "size": self.settings.size_weight * self.size_cost(mask, graphs),
            "tail": self.settings.tail_weight * self.tail_cost(scores, graphs),
        }

    def score(self, batch: GraphBatch) -> Tensor:
        """The logit of p, [edges]."""
        h = self.selector(batch)
        return self.scorer(batch.edges.senders.spread(h) + batch.edges.receivers.spread(h)).squeeze(1)

    def mask(self, scores: Tensor) -> Tensor:
        """In training 0 or 1, with the gradient of a soft draw."""
        if not self.training:
            return scores.sigmoid()
        soft = (with_logistic_noise(scores) / TEMPERATURE).sigmoid()
        return soft.detach().round() + (soft - soft.detach())

    def size_cost(self, mask: Tensor, graphs: Segments) -> Tensor:
        if self.settings.size_cost == "squared":
            return graphs.mean_of_occupied((graphs.mean(mask) - self.settings.ratio).square())
        # Charged to each graph, this steep cost leaves the selector no better than random pruning.
        excess = (mask - self.settings.ratio).sum() / max(len(mask), 1)
        return torch.maximum(4 * excess, -excess)

    def tail_cost(self, scores: Tensor, graphs: Segments) -> Tensor:
        is_low = top_share(-scores, graphs, self.settings.tail).to(scores.dtype)
        gaps = (scores.sigmoid() - 1 / graphs.spread(graphs.sizes)).abs()
        return graphs.mean_of_occupied(graphs.sum(gaps * is_low) / graphs.sum(is_low).clamp(min=1))

    def start_epoch(self, epoch: int) -> None:
        self.prunes = epoch > self.settings.plain_epochs

    def is_warm(self) -> bool:
        return self.prunes

    def explain(self, batch: GraphBatch) -> dict[str, Tensor]:
        return {"edge_scores": self.score(batch)}

    @classmethod
    def objection(cls, settings: Any, schema: Schema, training: TrainingSettings) -> str | None:
        if settings.plain_epochs >= training.epochs:
            return f"`plain_epochs` takes all {training.epochs} epochs. Lower it, or raise `training.epochs`."
        return None
