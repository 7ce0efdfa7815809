"""BatchNorm by the batch's own statistics, and the ReLU after it."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor
from torch.nn.functional import batch_norm

from graphshift.nn.fused.kernel import Kernel, loops


class NormReLU(Kernel):
    """ReLU(gain (x - mean) / sqrt(variance + eps) + shift), [rows, width]."""

    moments: np.ndarray  # after the call: each column's mean, its variance, and 1 / its deviation

    def __init__(self, eps: float) -> None:
        self.eps = eps

    def plain(self, x: Tensor, gain: Tensor, shift: Tensor) -> Tensor:
        return batch_norm(x, None, None, gain, shift, training=True, eps=self.eps).relu()

    def forward(self, x: np.ndarray, gain: np.ndarray, shift: np.ndarray) -> np.ndarray:
        self.moments, out = np.zeros((3, len(gain)), x.dtype), np.empty_like(x)
        loops().norm_relu(x, gain, shift, self.eps, self.moments, out)
        return out

    def backward(self, grad: np.ndarray, needs: Sequence[bool], *inputs: np.ndarray) -> Sequence[np.ndarray]:
        sums, grad_x = np.zeros((2, grad.shape[1]), grad.dtype), np.empty_like(grad)
        loops().norm_relu_back(grad, *inputs, self.moments, sums, grad_x)
        return grad_x, *sums
