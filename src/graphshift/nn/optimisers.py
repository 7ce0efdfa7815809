"""Adam, AdamW and SGD, with the updates of `torch.optim`.

That package's constructors import torch's compiler, which doubles a job's start-up.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import ClassVar

import torch
from torch import Tensor, nn

from graphshift.settings.shared import TrainingSettings

Targets = Callable[[], Iterable[Tensor]]


class Optimiser(nn.Module, ABC):
    """Its state is a module's buffers, so a method that keeps one of its own is checkpointed with it."""

    def __init__(self, find_targets: Targets, lr: float, weight_decay: float = 0.0, clip_norm: float | None = None):
        super().__init__()
        self.find_targets, self.lr, self.weight_decay, self.clip_norm = find_targets, lr, weight_decay, clip_norm
        for number, target in enumerate(find_targets()):
            for name, start in self.new_state(target).items():
                self.register_buffer(f"{name}_{number}", start)

    @abstractmethod
    def new_state(self, target: Tensor) -> dict[str, Tensor]: ...

    @abstractmethod
    def update(self, targets: list[Tensor], gradients: list[Tensor], *state: list[Tensor]) -> None:
        """`state` has a list for each entry of `new_state`."""

    @cached_property
    def targets(self) -> list[Tensor]:
        """Looked up at the first step, because a move to another device may replace a module's parameters."""
        return list(self.find_targets())

    def minimise(self, loss: Tensor, retain_graph: bool = False) -> None:
        """One step down the gradient of `loss`. A parameter that is frozen or not reached is left alone."""
        if free := [target for target in self.targets if target.requires_grad]:
            found = iter(torch.autograd.grad(loss, free, retain_graph=retain_graph, allow_unused=True))
            self.descend([next(found) if target.requires_grad else None for target in self.targets])

    @torch.no_grad()
    def descend(self, gradients: Sequence[Tensor | None]) -> None:
        state = list(self._buffers.values())
        each = len(state) // len(self.targets)
        reached = [
            (target, gradient.contiguous(), *state[each * number : each * (number + 1)])
            for number, (target, gradient) in enumerate(zip(self.targets, gradients, strict=True))
            if gradient is not None
        ]
        if not reached:
            return
        targets, grads, *states = map(list, zip(*reached, strict=True))
        if self.clip_norm:
            scale = (self.clip_norm / (nn.utils.get_total_norm(grads) + 1e-6)).clamp(max=1)
            grads = list(torch._foreach_mul(grads, scale))
        self.update(targets, grads, *states)


class Adam(Optimiser):
    """Weight decay is added to the gradient (Kingma and Ba, 2015)."""

    kernel: ClassVar[Callable[..., None]] = torch._fused_adam_

    def new_state(self, target: Tensor) -> dict[str, Tensor]:
        return {"mean": torch.zeros_like(target), "square": torch.zeros_like(target), "steps": target.new_zeros(())}

    def update(self, targets: list[Tensor], gradients: list[Tensor], *state: list[Tensor]) -> None:
        """These two calls are all that torch's own function does, after much sorting."""
        means, squares, steps = state
        usual = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "amsgrad": False, "maximize": False}
        torch._foreach_add_(steps, steps[0].new_ones(()), alpha=1)
        self.kernel(targets, gradients, means, squares, [], steps, lr=self.lr, weight_decay=self.weight_decay, **usual)


class AdamW(Adam):
    """Weight decay shrinks the weights themselves (Loshchilov and Hutter, 2019)."""

    kernel = torch._fused_adamw_


class SGD(Optimiser):
    """v <- momentum v + gradient + weight_decay w, and w <- w - lr v."""

    momentum = 0.9

    def new_state(self, target: Tensor) -> dict[str, Tensor]:
        return {"velocity": torch.zeros_like(target)}

    def update(self, targets: list[Tensor], gradients: list[Tensor], *state: list[Tensor]) -> None:
        (velocities,) = state
        torch._foreach_mul_(velocities, self.momentum)
        torch._foreach_add_(velocities, torch._foreach_add(gradients, targets, alpha=self.weight_decay))
        torch._foreach_add_(targets, velocities, alpha=-self.lr)


def optimiser_for(find_targets: Targets, training: TrainingSettings) -> Optimiser:
    kind = {"adam": Adam, "adamw": AdamW, "sgd": SGD}[training.optimiser]
    optimiser = kind(find_targets, training.lr, training.weight_decay, training.clip_norm)
    if isinstance(optimiser, SGD):
        optimiser.momentum = training.momentum
    return optimiser
