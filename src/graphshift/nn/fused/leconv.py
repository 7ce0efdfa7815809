"""A whole LEConv layer as one node of autograd's graph, because on small graphs a step is mostly dispatch."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from graphshift.graphs.batch import Edges
from graphshift.nn.fused.kernel import Kernel, loops
from graphshift.nn.products import linear, product


class FusedLEConv(Kernel):
    """W [h_i; sum_j w_ji h_j; d_i h_i] + d_i b, with d_i = sum_j w_ji: [nodes, width]."""

    def __init__(self, edges: Edges) -> None:
        self.edges = edges

    def plain(self, h: Tensor, edge_weight: Tensor, matrix: Tensor, bias: Tensor) -> Tensor:
        edges = replace(self.edges, weight=edge_weight)
        return linear(torch.cat([h, edges.propagate(h), edges.degree * h], dim=1), matrix) + edges.degree * bias

    def forward(self, h: np.ndarray, edge_weight: np.ndarray, matrix: np.ndarray, bias: np.ndarray) -> np.ndarray:
        mixed, self.degree = np.empty((len(h), 3, h.shape[1]), h.dtype), np.zeros(len(h), h.dtype)
        loops().leconv_mix(h, self.edges.ends, edge_weight, self.degree, mixed)
        self.mixed = mixed.reshape(len(h), -1)
        out = product(self.mixed, matrix.T)
        loops().add_outer(self.degree, bias, out)
        return out

    def backward(self, grad: np.ndarray, needs: Sequence[bool], *inputs: np.ndarray) -> Sequence[np.ndarray]:
        (h, edge_weight, matrix, bias), ends = inputs, self.edges.ends
        grad_h, grad_weight, grad_bias = np.empty_like(h), np.empty_like(edge_weight), np.zeros_like(bias)
        loops().add_weighted_rows(self.degree, grad, grad_bias)
        grad_matrix = product(grad.T, self.mixed)
        if needs[0] or needs[1]:
            grad_mixed = product(grad, matrix).reshape(len(h), 3, -1)
            loops().leconv_mix_back(grad_mixed, ends, edge_weight, self.degree, grad_h)
            if needs[1]:
                loops().leconv_back_to_weights(grad, grad_mixed, h, bias, ends, grad_weight)
        return grad_h, grad_weight, grad_matrix, grad_bias
