"""Linear maps, dropout and BatchNorm, as torch has them but for speed on a CPU and batches of one row."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from graphshift.graphs.devices import in_host_memory
from graphshift.nn.fused.kernel import loops, suits_kernels
from graphshift.nn.fused.norm_relu import NormReLU
from graphshift.nn.products import linear


class Linear(nn.Linear):
    def forward(self, x: Tensor) -> Tensor:
        return linear(x, self.weight, self.bias)


class Dropout(nn.Dropout):
    """Draws four 16-bit decisions from each random number; torch's own spends a whole number on each."""

    def forward(self, x: Tensor) -> Tensor:
        if not self.training or self.p == 0:
            return x
        if not in_host_memory(x):
            return super().forward(x)
        words = torch.empty(-(-x.numel() // 4), dtype=torch.int64, device=x.device).random_(-(2**63), None)
        draws = words.view(torch.int16)[: x.numel()].view(x.shape)
        threshold = min(round(self.p * 2**16), 2**16 - 1) - 2**15
        return x * draws.to(x.dtype).ge_(threshold).div_(1 - self.p)


class BatchNorm(nn.BatchNorm1d):
    """A single row has no variance, so it is normalised by the running statistics."""

    def forward(self, x: Tensor) -> Tensor:
        from_batch = self.training and len(x) > 1
        running = (None, None) if from_batch and not self.track_running_stats else (self.running_mean, self.running_var)
        return functional.batch_norm(x, *running, self.weight, self.bias, from_batch, cast(float, self.momentum))

    def rectified(self, x: Tensor) -> Tensor:
        """The ReLU of the result."""
        if not (self.training and suits_kernels(x) and (rows := x.shape[0]) > 1):
            return BatchNorm.forward(self, x).relu_()
        kernel = NormReLU(self.eps)
        out = kernel(x, self.weight, self.bias)
        if self.track_running_stats and self.running_mean is not None and self.running_var is not None:
            loops().follow(self.running_mean.numpy(), self.running_var.numpy(), kernel.moments, rows, self.momentum)
        return out


class RectifiedBatchNorm(BatchNorm):
    forward = BatchNorm.rectified


def norm_relu(norm: nn.Module, x: Tensor) -> Tensor:
    return norm.rectified(x) if isinstance(norm, BatchNorm) else norm(x).relu()


@contextmanager
def frozen_statistics(network: nn.Module) -> Iterator[None]:
    """Within this, the network's BatchNorms leave their running statistics as they are."""
    norms = [module for module in network.modules() if isinstance(module, BatchNorm)]
    for norm in norms:
        norm.track_running_stats = False
    try:
        yield
    finally:
        for norm in norms:
            norm.track_running_stats = True


@contextmanager
def frozen_weights(*networks: nn.Module) -> Iterator[None]:
    """What is computed within this gives the networks' weights no gradient, though one may pass through them."""
    weights = [weight for network in networks for weight in network.parameters() if weight.requires_grad]
    for weight in weights:
        weight.requires_grad_(False)
    try:
        yield
    finally:
        for weight in weights:
            weight.requires_grad_(True)


def normalisation(width: int, batch_norm: bool) -> nn.Module:
    return BatchNorm(width) if batch_norm else nn.Identity()


def mlp(*widths: int, batch_norm: bool = False) -> nn.Sequential:
    """Linear maps between the given widths, with a ReLU after each but the last. BatchNorm would cancel a bias."""
    modules: list[nn.Module] = []
    for before, after in pairwise(widths[:-1]):
        # Always three modules, because stored weights are named by their place.
        activation = RectifiedBatchNorm(after) if batch_norm else nn.ReLU(inplace=True)
        modules += [Linear(before, after, bias=not batch_norm), activation, nn.Identity()]
    return nn.Sequential(*modules, Linear(widths[-2], widths[-1]))
