import torch
from torch import Tensor, nn

from graphshift.graphs.batch import Edges
from graphshift.nn.backbones.base import Layer
from graphshift.nn.blocks import mlp
from graphshift.nn.fused.kernel import suits_kernels
from graphshift.nn.fused.message_sum import MessageSum


class GIN(Layer):
    """Graph isomorphism network (Xu et al., 2019), with bond features as in Hu et al. (2020).

    h_i' = MLP((1 + eps) h_i + sum_j w_ji m_ji), where m_ji is h_j, or ReLU(h_j + E e_ji) if edges have features.
    """

    name = "gin"

    def __init__(self, width: int, edge_width: int, batch_norm: bool) -> None:
        super().__init__(width, edge_width, batch_norm)
        self.eps = nn.Parameter(torch.zeros(1))
        self.mlp = mlp(width, 2 * width, width, batch_norm=batch_norm)

    def forward(self, h: Tensor, edges: Edges) -> Tensor:
        return self.mlp(self.aggregate(h, edges))

    def aggregate(self, h: Tensor, edges: Edges) -> Tensor:
        if self.embed_edges is None or edges.attr is None:
            return torch.addcmul(edges.propagate(h), 1 + self.eps, h)
        if suits_kernels(h) and not edges.attr.requires_grad:
            kernel = MessageSum(edges)
            return kernel(h, 1 + self.eps, self.embed_edges(kernel.features), edges.weight_or_ones)
        messages = self.embed_edges(edges.attr).add_(edges.senders.spread(h)).relu_()
        return torch.addcmul(edges.receivers.sum(edges.weigh(messages)), 1 + self.eps, h)
