from dataclasses import replace

import torch
from torch import Tensor, nn

from graphshift.graphs.batch import GraphBatch
from graphshift.graphs.subgraphs import node_subgraph, top_share
from graphshift.methods.base import Setup
from graphshift.methods.selective import SelectiveMethod


class TopK(SelectiveMethod):
    """Top-k pooling (Gao and Ji, 2019): keep the nodes that project farthest on a learnt direction.

    s_v = p.h_v / |p|. The ceil(ratio n) best nodes stay, with the edges between them, as tanh(s_v) h_v.
    https://arxiv.org/abs/1905.05178
    """

    name = "topk"

    def __init__(self, settings: SelectiveMethod.Settings, setup: Setup) -> None:
        super().__init__(settings, setup, setup.on_embeddings())
        self.direction = nn.Parameter(torch.randn(setup.model.width) / setup.model.width**0.5)

    def select(self, batch: GraphBatch) -> GraphBatch:
        return self.pool(self.selector(batch), batch)

    def pool(self, h: Tensor, batch: GraphBatch) -> GraphBatch:
        scores = self.score_nodes(h)
        gated = replace(batch, x=h * scores.tanh().unsqueeze(1))
        return node_subgraph(gated, top_share(scores, batch.nodes, self.settings.ratio))

    def score_nodes(self, h: Tensor) -> Tensor:
        return h @ self.direction / self.direction.norm()

    def explain(self, batch: GraphBatch) -> dict[str, Tensor]:
        """An edge stays if both its ends do, so it scores as the lower of them."""
        scores = self.score_nodes(self.selector(batch))
        return {"edge_scores": torch.minimum(batch.edges.senders.spread(scores), batch.edges.receivers.spread(scores))}
