"""A score for each edge, from the embeddings of its two ends."""

from torch import Tensor, nn

from graphshift.graphs.batch import Edges
from graphshift.nn.blocks import Linear, RectifiedBatchNorm


class PairLinear(nn.Module):
    """W [h_j; h_i] + b for each edge j -> i. Each half of W is applied once a node, not once an edge."""

    def __init__(self, width: int, out_width: int) -> None:
        super().__init__()
        self.from_sender, self.from_receiver = Linear(width, out_width), Linear(width, out_width, bias=False)

    def forward(self, h: Tensor, edges: Edges) -> Tensor:
        return edges.senders.spread(self.from_sender(h)).add_(edges.receivers.spread(self.from_receiver(h)))


class EdgeScorer(nn.Module):
    """s_ji = MLP([h_j; h_i]), of widths 2d, 4d and 1."""

    def __init__(self, width: int, batch_norm: bool = False) -> None:
        super().__init__()
        self.hidden, self.out = PairLinear(width, 4 * width), Linear(4 * width, 1)
        self.activation = RectifiedBatchNorm(4 * width) if batch_norm else nn.ReLU(inplace=True)

    def forward(self, h: Tensor, edges: Edges) -> Tensor:
        """[edges]"""
        return self.out(self.activation(self.hidden(h, edges))).squeeze(1)


def inner_products(h: Tensor, edges: Edges) -> Tensor:
    """s_ji = h_j . h_i / sqrt(width), [edges]. Unscaled, s starts where the sigmoid is flat, and never learns."""
    return edges.product_of_ends(h).sum(1) / h.shape[1] ** 0.5
