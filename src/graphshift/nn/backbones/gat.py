import math

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu

from graphshift.graphs.batch import Edges
from graphshift.graphs.segments import propagate
from graphshift.nn.backbones.base import Layer
from graphshift.nn.blocks import Linear

HEADS = 4


class GAT(Layer):
    """Graph attention (Velickovic et al., 2018), with self-loops and concatenated heads.

    h_i' = sum_j a_ji W h_j + b, where a_ji is proportional to w_ji exp(LeakyReLU(u.W h_j + v.W h_i + t.E e_ji))
    and sums to 1 over the senders of i. An edge of weight 0 is thus an absent edge.
    """

    name = "gat"

    def __init__(self, width: int, edge_width: int, batch_norm: bool) -> None:
        super().__init__(width, 0, batch_norm)
        self.heads = math.gcd(width, HEADS)
        self.linear = Linear(width, width, bias=False)
        self.sender, self.receiver = (
            nn.Parameter(nn.init.xavier_uniform_(torch.empty(self.heads, width // self.heads))) for _ in range(2)
        )
        self.score_edges = Linear(edge_width, self.heads, bias=False) if edge_width else None  # t.E, as one map
        self.bias = nn.Parameter(torch.zeros(width))

    def forward(self, h: Tensor, edges: Edges) -> Tensor:
        values, attention, looped = self.attend(h, edges)
        heads = zip(values.unbind(1), attention.unbind(1), strict=True)
        return torch.cat([propagate(v, a, looped.senders, looped.receivers) for v, a in heads], dim=1) + self.bias

    def attention(self, h: Tensor, edges: Edges) -> Tensor:
        """a, averaged over the heads and without the loops: [edges]."""
        return self.attend(h, edges)[1][: len(edges)].mean(1)

    def attend(self, h: Tensor, edges: Edges) -> tuple[Tensor, Tensor, Edges]:
        """W h [nodes, heads, width / heads], the attention [edges + nodes, heads], and the edges with their loops."""
        looped = edges.with_self_loops
        values = self.linear(h).unflatten(1, (self.heads, -1))
        scores = looped.senders.spread((values * self.sender).sum(2))
        scores = scores + looped.receivers.spread((values * self.receiver).sum(2))
        if self.score_edges is not None:
            scores = scores + self.score_edges(looped.attr)
        return values, looped.receivers.softmax(leaky_relu(scores, 0.2), looped.weight), looped
