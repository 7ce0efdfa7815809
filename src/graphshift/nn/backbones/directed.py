import torch
from torch import Tensor, nn

from graphshift.graphs.batch import Edges, GraphBatch
from graphshift.nn.backbones.base import Backbone
from graphshift.nn.blocks import Dropout, Linear, normalisation
from graphshift.settings.shared import ModelSettings


class Directed(Backbone):
    """Directed message passing (Yang et al., 2019, https://arxiv.org/abs/1904.01561): the states are the edges'.

    h0_ji = W_i [x_j, e_ji], and h_ji = ReLU(h0_ji) at first. Then, `layers` - 1 times,
    h_ji = ReLU(h0_ji + W_h (sum_k w_kj h_kj - w_ij h_ij)), so that no message goes straight back.
    A node's embedding is ReLU(W_o [x_i, sum_j w_ji h_ji]). With `batch_norm`, a BatchNorm precedes each later ReLU.
    """

    name = "directed"

    def __init__(self, model: ModelSettings, node_width: int, edge_width: int) -> None:
        super().__init__(model, node_width, edge_width)
        self.dropout = Dropout(model.dropout)
        self.embed = Linear(node_width, model.width, bias=False)
        self.embed_edges = Linear(edge_width, model.width, bias=False) if edge_width else None
        self.update = Linear(model.width, model.width, bias=False) if model.layers > 1 else None
        self.to_nodes = Linear(node_width + model.width, model.width, bias=not model.batch_norm)
        self.norms = nn.ModuleList(normalisation(model.width, model.batch_norm) for _ in range(model.layers))

    def forward(self, batch: GraphBatch) -> Tensor:
        edges, (opposite, has_opposite) = batch.edges, _opposites(batch.edges, batch.num_nodes)
        start = edges.senders.spread(self.embed(batch.x))
        if self.embed_edges is not None:
            start = start + self.embed_edges(edges.attr)
        h = edges.weigh(start.relu())
        for norm in self.norms[:-1]:
            assert self.update is not None
            messages = edges.senders.spread(edges.receivers.sum(h)) - h.index_select(0, opposite) * has_opposite
            h = edges.weigh(self.dropout(norm(start + self.update(messages)).relu()))
        nodes = self.to_nodes(torch.cat([batch.x, edges.receivers.sum(h)], dim=1))
        return self.dropout(self.norms[-1](nodes).relu())


def _opposites(edges: Edges, nodes: int) -> tuple[Tensor, Tensor]:
    """For each edge j -> i, the number of i -> j, [edges], and whether that exists, [edges, 1]."""
    senders, receivers = edges.senders.index.long(), edges.receivers.index.long()
    (keys, order), wanted = (receivers * nodes + senders).sort(), senders * nodes + receivers
    places = torch.searchsorted(keys, wanted).clamp(max=max(len(keys) - 1, 0))
    return order[places], (keys[places] == wanted).unsqueeze(1)
