"""What Top-k, ASAP, DIR, GIL and CIGA share: one network picks a part of each graph, and a second classifies it."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import ClassVar

import torch
from pydantic import Field
from torch import Tensor

from graphshift.graphs.batch import GraphBatch
from graphshift.graphs.subgraphs import edge_subgraph, top_share
from graphshift.methods.base import LossTerms, Method, Setup
from graphshift.nn.blocks import frozen_statistics
from graphshift.settings.search import OneOf


class SelectiveMethod(Method):
    step_cost = 2
    search_space = {**Method.search_space, "ratio": OneOf(0.25, 0.4, 0.6, 0.8)}

    class Settings(Method.Settings):
        ratio: float = Field(0.5, gt=0, le=1)  # the share of each graph that is kept
        selector_layers: int = Field(2, ge=1)  # of the network that chooses it

    def __init__(self, settings: Settings, setup: Setup, classifies: Setup) -> None:
        """`classifies` describes the selected part, whose features need not be the graph's own."""
        super().__init__(settings, setup)
        self.selector = setup.encoder(layers=settings.selector_layers)
        self.encoder, self.head = classifies.encoder(), classifies.head()

    @abstractmethod
    def select(self, batch: GraphBatch) -> GraphBatch: ...

    def forward(self, batch: GraphBatch) -> Tensor:
        return self.classify(self.select(batch))

    def classify(self, part: GraphBatch) -> Tensor:
        return self.head(self.encoder.pooled(part))

    def loss(self, batch: GraphBatch) -> LossTerms:
        return {"risk": self.risk(self(batch), batch)}


class RationaleMethod(SelectiveMethod):
    """The best-scoring edges are the rationale, and the others the rest.

    Choosing passes no gradient, so the scores also weigh the messages: sigmoid(s) in the one, sigmoid(-s) in the other.
    """

    rounding: ClassVar[Callable[[Tensor], Tensor]] = torch.ceil
    passes_embeddings = True  # the parts' nodes carry the selector's embeddings, not their raw features

    def __init__(self, settings: SelectiveMethod.Settings, setup: Setup) -> None:
        super().__init__(settings, setup, setup.on_embeddings() if self.passes_embeddings else setup)

    @abstractmethod
    def score_edges(self, h: Tensor, batch: GraphBatch) -> Tensor:
        """From the selector's [nodes, width] to [edges]."""

    def select(self, batch: GraphBatch) -> GraphBatch:
        whole, scores, chosen = self.rank(batch)
        return edge_subgraph(whole.with_edges_scaled(scores.sigmoid()), chosen)

    def split(self, batch: GraphBatch) -> tuple[GraphBatch, GraphBatch]:
        """The rationale and the rest."""
        whole, scores, chosen = self.rank(batch)
        weighted = whole.with_edges_scaled(scores.where(chosen, -scores).sigmoid())
        return edge_subgraph(weighted, chosen), edge_subgraph(weighted, ~chosen)

    def rank(self, batch: GraphBatch) -> tuple[GraphBatch, Tensor, Tensor]:
        """The batch as the classifier would see it whole, its edges' scores, and the mask of the rationale."""
        h = self.selector(batch)
        scores = self.score_edges(h, batch)
        chosen = top_share(scores, batch.edges_by_graph, self.settings.ratio, type(self).rounding)
        return replace(batch, x=h) if self.passes_embeddings else batch, scores, chosen

    def embed_rest(self, rest: GraphBatch) -> Tensor:
        """[graphs, width]. Inference sees rationales alone, so the rest must not shape BatchNorm's running means."""
        with frozen_statistics(self.encoder):
            return self.encoder.pooled(rest)

    def explain(self, batch: GraphBatch) -> dict[str, Tensor]:
        return {"edge_scores": self.score_edges(self.selector(batch), batch)}
