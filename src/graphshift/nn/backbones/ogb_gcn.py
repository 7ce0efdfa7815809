import torch
from torch import Tensor, nn

from graphshift.graphs.batch import Edges
from graphshift.nn.backbones.base import Layer
from graphshift.nn.blocks import Linear


class OGBGCN(Layer):
    """The GCN of the Open Graph Benchmark's examples (Hu et al., 2020), on which CIGA's authors train.

    h_i' = ReLU(x_i + r) / d_i + sum_j w_ji ReLU(x_j + E e_ji) / sqrt(d_i d_j), with x = W h + b and a learnt vector r.
    d_i is 1 plus the number of edges that *leave* i, whatever their weights. On directed graphs the layer thus sees
    both degrees of a node, where `gcn` sees one.
    """

    name = "ogb-gcn"

    def __init__(self, width: int, edge_width: int, batch_norm: bool) -> None:
        super().__init__(width, edge_width, batch_norm)
        self.linear = Linear(width, width)
        self.root = nn.Parameter(torch.randn(width))

    def forward(self, h: Tensor, edges: Edges) -> Tensor:
        x, scale = self.linear(h), (edges.senders.sizes + 1).to(h.dtype).rsqrt().unsqueeze(1)
        if self.embed_edges is None:
            neighbours = edges.propagate(scale * x.relu())
        else:
            messages = self.embed_edges(edges.attr).add_(edges.senders.spread(x)).relu_()
            neighbours = edges.receivers.sum(edges.weigh(edges.senders.spread(scale) * messages))
        return scale * (scale * (x + self.root).relu() + neighbours)
