"""Normalising each column within each graph, and the ReLU after it."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor

from graphshift.graphs.segments import Segments
from graphshift.nn.fused.kernel import Kernel, loops, suits_kernels

EPS = 1e-5


def instance_norm_relu(x: Tensor, graphs: Segments) -> Tensor:
    """ReLU((x - mean) / sqrt(variance + 1e-5)), [rows, width]."""
    kernel = InstanceNormReLU(graphs)
    return kernel(x) if graphs.is_sorted and suits_kernels(x) else kernel.plain(x)


class InstanceNormReLU(Kernel):
    def __init__(self, graphs: Segments) -> None:
        self.graphs = graphs

    def plain(self, x: Tensor) -> Tensor:
        graphs = self.graphs
        centred = x - graphs.spread(graphs.mean(x))
        return (centred * graphs.spread((graphs.mean(centred * centred) + EPS).rsqrt())).relu()

    def forward(self, x: np.ndarray) -> np.ndarray:
        self.bounds = np.append(self.graphs.starts.numpy(), len(x))
        self.moments, out = np.zeros((self.graphs.count, 3, x.shape[1]), x.dtype), np.empty_like(x)
        self.gain, self.shift = np.ones(x.shape[1], x.dtype), np.zeros(x.shape[1], x.dtype)
        loops().norm_relu_within(self.bounds, x, self.gain, self.shift, EPS, self.moments, out)
        return out

    def backward(self, grad: np.ndarray, needs: Sequence[bool], *inputs: np.ndarray) -> Sequence[np.ndarray]:
        sums, grad_x = np.zeros((self.graphs.count, 2, grad.shape[1]), grad.dtype), np.empty_like(grad)
        loops().norm_relu_within_back(self.bounds, grad, *inputs, self.gain, self.shift, self.moments, sums, grad_x)
        return [grad_x]
