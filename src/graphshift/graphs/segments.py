"""Sums, means and maxima over groups of rows: the nodes of each graph, or the edges into each node.

`embedding_bag` is a sparse matrix product under another name. It is several times faster than `index_add`, runs on
every device and never waits for the host. Each backward pass below is built from these same operations, so second
derivatives work.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from graphshift.graphs.devices import in_host_memory


@dataclass(frozen=True, eq=False)
class Segments:
    """Row r belongs to segment `index[r]`. A segment may be empty, and then reduces to 0."""

    index: Tensor  # [rows]
    count: int
    is_sorted: bool = False

    @cached_property
    def sizes(self) -> Tensor:
        """[segments]"""
        return self.index.new_zeros(self.count).index_add_(0, self.index, torch.ones_like(self.index))

    @cached_property
    def starts(self) -> Tensor:
        """Where each segment begins in `order`, [segments]."""
        return self.sizes.cumsum(0) - self.sizes

    @cached_property
    def order(self) -> Tensor:
        """The rows, segment by segment, [rows]."""
        if self.is_sorted:
            return torch.arange(len(self.index), device=self.index.device)
        if in_host_memory(self.index) and self.count <= 2**16:  # NumPy sorts 16-bit keys in linear time
            return torch.from_numpy(np.argsort(self.index.numpy().astype(np.uint16), kind="stable"))
        return self.index.argsort(stable=True)

    def in_order(self, values: Tensor) -> Tensor:
        return values if self.is_sorted else values.index_select(0, self.order)

    def spread(self, values: Tensor) -> Tensor:
        """Give each row its segment's value: [segments, ...] to [rows, ...]."""
        if values.dim() == 2 and values.requires_grad:
            return _Spread.apply(values, self)
        return values.index_select(0, self.index)

    def sum(self, values: Tensor) -> Tensor:
        """[rows, ...] to [segments, ...]."""
        if values.dim() == 2:
            return _Sum.apply(values, self)
        return values.new_zeros(self.count, *values.shape[1:]).index_add(0, self.index, values)

    def mean(self, values: Tensor) -> Tensor:
        return self.sum(values) / self.sizes.clamp(min=1).view(-1, *[1] * (values.dim() - 1))

    def max(self, values: Tensor) -> Tensor:
        """[rows, width] to [segments, width]. Of equal rows, the first gets the gradient."""
        if len(values) == 0:
            return self.sum(values)
        if not values.requires_grad:
            return embedding_bag(self.order, values, self.starts, mode="max")
        winners = torch.embedding_bag(values.detach(), self.order, self.starts, mode=2)[3]  # mode 2 is "max"
        return values.gather(0, winners.clamp(0, len(values) - 1)) * (self.sizes > 0).unsqueeze(1)

    def softmax(self, scores: Tensor, weight: Tensor | None = None) -> Tensor:
        """weight * exp(scores), scaled to sum 1 within each segment: [rows, width], and [rows]."""
        shares = (scores - self.spread(self.max(scores.detach()))).exp()
        if weight is not None:
            shares = shares * weight.unsqueeze(1)
        return shares / self.spread(self.sum(shares).clamp(min=1e-16))

    def descending(self, values: Tensor) -> Tensor:
        """[rows], laid out as `order` is, with each segment's values from high to low."""
        by_value = torch.from_numpy(np.argsort(-values.numpy())) if in_host_memory(values) else (-values).argsort()
        return Segments(self.index.index_select(0, by_value), self.count).in_order(values.index_select(0, by_value))

    def mean_of_occupied(self, values: Tensor) -> Tensor:
        """The mean of [segments] over the segments that have a row."""
        occupied = self.sizes > 0
        return (values * occupied).sum() / occupied.sum().clamp(min=1)

    def variance_of_occupied(self, values: Tensor) -> Tensor:
        return self.mean_of_occupied((values - self.mean_of_occupied(values)).square())


def propagate(h: Tensor, weight: Tensor | None, source: Segments, target: Segments) -> Tensor:
    """out[t] = sum of weight[e] h[source[e]] over the e with target[e] = t, with no [edges, width] tensor."""
    return _Propagate.apply(h, weight, source, target)


class _Sum(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, values: Tensor, segments: Segments) -> Tensor:
        ctx.segments = segments
        return embedding_bag(segments.order, values.detach().contiguous(), segments.starts, mode="sum")

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        return ctx.segments.spread(grad), None


class _Spread(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, values: Tensor, segments: Segments) -> Tensor:
        ctx.segments = segments
        return values.index_select(0, segments.index)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        return ctx.segments.sum(grad), None


class _Propagate(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, h: Tensor, weight: Tensor | None, source: Segments, target: Segments) -> Tensor:
        ctx.source, ctx.target = source, target
        ctx.save_for_backward(h if ctx.needs_input_grad[1] else None, weight)
        return sparse_product(h, weight, source, target)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, Tensor | None, None, None]:
        h, weight = ctx.saved_tensors
        product = propagate if torch.is_grad_enabled() else sparse_product  # a second derivative needs the graph
        grad_h = product(grad, weight, ctx.target, ctx.source) if ctx.needs_input_grad[0] else None
        grad_weight = None if h is None else (ctx.source.spread(h) * ctx.target.spread(grad)).sum(1)
        return grad_h, grad_weight, None, None


def sparse_product(h: Tensor, weight: Tensor | None, source: Segments, target: Segments) -> Tensor:
    """`propagate`, outside autograd."""
    weight = None if weight is None else target.in_order(weight.detach()).contiguous()
    rows = target.in_order(source.index)
    return torch.embedding_bag(h.detach().contiguous(), rows, target.starts, per_sample_weights=weight)[0]
