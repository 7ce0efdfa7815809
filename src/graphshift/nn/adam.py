"""Adam, through torch's fused kernel."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import torch
from torch import Tensor, nn


class Adam(nn.Module):
    """The update of `torch.optim.Adam`, whose constructor imports torch's compiler and so doubles a job's start-up.

    Its state is a module's buffers, so a method that keeps an optimiser of its own is checkpointed with it.
    """

    def __init__(self, find_targets: Callable[[], Iterable[Tensor]], lr: float, weight_decay: float = 0.0) -> None:
        super().__init__()
        self.find_targets, self.lr, self.weight_decay = find_targets, lr, weight_decay
        for number, target in enumerate(find_targets()):
            self.register_buffer(f"mean_{number}", torch.zeros_like(target))
            self.register_buffer(f"square_{number}", torch.zeros_like(target))
            self.register_buffer(f"steps_{number}", target.new_zeros(()))

    @cached_property
    def targets(self) -> list[Tensor]:
        """Looked up at the first step, because a move to another device may replace a module's parameters."""
        return list(self.find_targets())

    def minimise(self, loss: Tensor) -> None:
        """One step down the gradient of `loss`. A parameter that the loss does not reach is left alone."""
        self.descend(torch.autograd.grad(loss, self.targets, allow_unused=True))

    def descend(self, gradients: Sequence[Tensor | None]) -> None:
        state = list(self._buffers.values())
        reached = [
            (target, gradient.contiguous(), *state[3 * number : 3 * number + 3])
            for number, (target, gradient) in enumerate(zip(self.targets, gradients, strict=True))
            if gradient is not None
        ]
        targets, grads, means, squares, steps = map(list, zip(*reached, strict=True))
        with torch.no_grad():  # these two calls are all that torch's own function does, after much sorting
            torch._foreach_add_(steps, steps[0].new_ones(()), alpha=1)
            torch._fused_adam_(
                targets,
                grads,
                means,
                squares,
                [],
                steps,
                lr=self.lr,
                weight_decay=self.weight_decay,
                beta1=0.9,
                beta2=0.999,
                eps=1e-8,
                amsgrad=False,
                maximize=False,
            )
