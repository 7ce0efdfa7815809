"""Attention on the messages of any layer."""

from torch import Tensor
from torch.nn.functional import leaky_relu

from graphshift.graphs.batch import Edges
from graphshift.nn.backbones.base import Layer
from graphshift.nn.blocks import Linear
from graphshift.nn.edge_scorer import PairLinear


class Attended(Layer):
    """`layer`, with each edge's weight w_ji multiplied by an attention that leaves every node its degree.

    With GAT's score s_ji = LeakyReLU(u.h_j + v.h_i + t.e_ji + b), the attention a_ji is proportional to exp(s_ji), and
    sum_j a_ji w_ji = sum_j w_ji. GAT makes that sum 1, and so cannot count a node's senders.
    """

    def __init__(self, layer: Layer, width: int, edge_width: int) -> None:
        super().__init__(width, edge_width=0, batch_norm=False)
        self.layer, self.score_ends = layer, PairLinear(width, 1)
        self.score_edges = Linear(edge_width, 1, bias=False) if edge_width else None

    def forward(self, h: Tensor, edges: Edges) -> Tensor:
        return self.layer(h, edges.scaled(self.attention(h, edges)))

    def attention(self, h: Tensor, edges: Edges) -> Tensor:
        """a, [edges]."""
        scores, into = self.score_ends(h, edges), edges.receivers
        if self.score_edges is not None:
            scores = scores + self.score_edges(edges.attr)
        shares = into.softmax(leaky_relu(scores, 0.2))
        return (shares * into.spread(edges.degree / into.sum(edges.weigh(shares)).clamp(min=1e-16))).squeeze(1)
