"""Gradient reversal (Ganin et al., 2016), by which a network learns to defeat the adversary that reads it."""

import math

from torch import Tensor


def reverse_gradient(x: Tensor, strength: float) -> Tensor:
    """x itself, whose gradient is multiplied by -strength on its way back."""
    return x.detach() - strength * (x - x.detach())


def ramp(share_done: float) -> float:
    """2 / (1 + exp(-10 p)) - 1. It starts at 0, because an untrained adversary has nothing to teach."""
    return math.tanh(5 * share_done)
