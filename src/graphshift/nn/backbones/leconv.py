import torch
from torch import Tensor, nn

from graphshift.graphs.batch import Edges
from graphshift.nn.backbones.base import MixingLayer
from graphshift.nn.fused.kernel import suits_kernels
from graphshift.nn.fused.leconv import FusedLEConv


class LEConv(MixingLayer):
    """Local extremum convolution (Ranjan et al., 2020).

    h_i' = W3 h_i + b3 + sum_j w_ji (W1 h_j + b1 - W2 h_i), computed as one product with [W3, W1, -W2].
    """

    name = "leconv"
    mixtures = 3

    def __init__(self, width: int, edge_width: int, batch_norm: bool, out_width: int | None = None) -> None:
        super().__init__(width, edge_width, batch_norm, out_width)
        self.message_bias = nn.Parameter(torch.zeros(1, out_width or width))  # b1

    def mix(self, h: Tensor, edges: Edges) -> list[Tensor]:
        return [h, self.neighbour_sum(h, edges), edges.degree * h]

    def finish(self, out: Tensor, edges: Edges) -> Tensor:
        return out.addmm_(edges.degree, self.message_bias)

    def mix_and_map(self, h: Tensor, edges: Edges, weight: Tensor) -> Tensor:
        if self.embed_edges is not None or not suits_kernels(h, width=weight.shape[0]):
            return super().mix_and_map(h, edges, weight)
        out = FusedLEConv(edges)(h, edges.weight_or_ones, weight, self.message_bias)
        return out if self.linear.bias is None else out.add_(self.linear.bias)
