"""When a compiled loop runs, and how autograd sees it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib.util import find_spec
from types import ModuleType
from typing import Any

import numpy as np
import torch
from torch import Tensor

from graphshift.graphs.devices import in_host_memory

LEAST_SIZE = 1 << 14  # numbers; a job whose batches are smaller would not win back the second that numba takes to load

_is_allowed = ContextVar("is_allowed", default=True)


def suits_kernels(x: Tensor, width: int = 0) -> bool:
    """`width` is that of the network, if x, [rows, features], is narrower."""
    is_large = len(shape := x.shape) == 2 and shape[0] * max(shape[1], width) >= LEAST_SIZE and x.dtype == torch.float32
    return is_large and in_host_memory(x) and torch.get_num_threads() == 1 and _is_allowed.get() and _has_numba()


@contextmanager
def without_kernels() -> Iterator[None]:
    """For a pass that will be differentiated twice. A kernel gives the right result there too, but repeats the pass."""
    token = _is_allowed.set(False)
    try:
        yield
    finally:
        _is_allowed.reset(token)


@cache
def loops() -> ModuleType:
    from graphshift.nn.fused import loops  # only here, so that a job that needs no kernel does not load numba

    return loops


@cache
def _has_numba() -> bool:
    return find_spec("numba") is not None  # an environment for a GPU need not have it


class Kernel(ABC):
    """One call of a fused operation. Its tensors arrive as contiguous arrays, and it keeps what `backward` needs."""

    def __call__(self, *inputs: Tensor) -> Tensor:
        return _Node.apply(self, *inputs)

    @abstractmethod
    def plain(self, *inputs: Any, **named: Any) -> Tensor:
        """The same result from torch's operations, which can be differentiated twice."""

    @abstractmethod
    def forward(self, *inputs: Any, **named: Any) -> np.ndarray: ...

    @abstractmethod
    def backward(self, grad: np.ndarray, needs: Sequence[bool], *inputs: np.ndarray) -> Sequence[np.ndarray]:
        """The gradient of each input. One that is not needed may hold anything."""


class _Node(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, kernel: Kernel, *inputs: Tensor) -> Tensor:
        ctx.kernel, ctx.arrays = kernel, [np.ascontiguousarray(each.numpy()) for each in inputs]
        ctx.save_for_backward(*inputs)
        return torch.from_numpy(kernel.forward(*ctx.arrays))

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        inputs, needs = ctx.saved_tensors, ctx.needs_input_grad[1:]
        if not torch.is_grad_enabled():
            arrays = ctx.kernel.backward(np.ascontiguousarray(grad.numpy()), needs, *ctx.arrays)
            return None, *(torch.from_numpy(array) if need else None for array, need in zip(arrays, needs, strict=True))
        # A second derivative. One input may derive from another, and the views keep that path from counting twice.
        inputs = [each.view_as(each) for each in inputs]
        wanted = [each for each, need in zip(inputs, needs, strict=True) if need]
        found = iter(torch.autograd.grad(ctx.kernel.plain(*inputs), wanted, grad, create_graph=True))
        return None, *(next(found) if need else None for need in needs)
