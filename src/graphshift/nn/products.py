"""Matrix products, by whichever library is faster on this processor."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from graphshift.graphs.devices import in_host_memory

# torch's x86 builds multiply with MKL, which leaves half of an AMD core idle; NumPy's OpenBLAS does not.
IS_INTEL = "Intel" in torch.cpu.get_capabilities().get("cpu_name", "")
LARGE_PRODUCT = 1 << 20  # multiplications; below this, the detour through NumPy costs more than it saves


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """x W^T + b. With several threads the two libraries' pools would fight, so only a job of one takes the detour."""
    if IS_INTEL or x.dim() != 2 or len(x) * weight.numel() < LARGE_PRODUCT:
        return functional.linear(x, weight, bias)
    is_single = in_host_memory(x) and torch.get_num_threads() == 1
    return _NumpyLinear.apply(x, weight, bias) if is_single else functional.linear(x, weight, bias)


def product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    if IS_INTEL:
        return torch.mm(torch.from_numpy(left), torch.from_numpy(right)).numpy()
    with np.errstate(all="ignore"):  # the training loop reports a diverged run itself
        return left @ right


class _NumpyLinear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        ctx.save_for_backward(x, weight)
        out = torch.from_numpy(product(x.numpy(), weight.numpy().T))
        return out if bias is None else out.add_(bias)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        x, weight = ctx.saved_tensors
        needs_x, needs_weight, needs_bias = ctx.needs_input_grad
        grad_bias = grad.sum(0) if needs_bias else None
        if torch.is_grad_enabled():  # a second derivative needs torch's graph
            return linear(grad, weight.T), linear(grad.T, x.T), grad_bias
        grad_x = torch.from_numpy(product(grad.numpy(), weight.numpy())) if needs_x else None
        return grad_x, torch.from_numpy(product(grad.numpy().T, x.numpy())) if needs_weight else None, grad_bias
