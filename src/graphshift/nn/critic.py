"""An estimate of mutual information, by a small network trained on the Donsker-Varadhan bound."""

import math

import torch
from torch import Tensor, nn

from graphshift.nn.blocks import Linear
from graphshift.nn.optimisers import Adam


class Critic(nn.Module):
    """I(a; b) >= mean T(a_i, b_i) - log mean exp T(a_shuffled(i), b_i), for T(a, b) = v . ReLU(W [a; b] + c)."""

    def __init__(self, width: int, lr: float) -> None:
        super().__init__()
        self.hidden, self.out = Linear(2 * width, width), Linear(width, 1, bias=False)  # a bias would cancel
        self.optimiser = Adam(self.parameters, lr)

    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        """The bound, from two of [samples, width]."""
        joint, independent = self.out(self.hidden(_pairs(a, b, 1)[0]).relu()).view(2, -1)
        return joint.mean() - independent.logsumexp(0) + math.log(len(a))

    @torch.no_grad()
    def fit(self, a: Tensor, b: Tensor, steps: int) -> None:
        """Raise the bound. The gradient is written out: on tensors this small, autograd would triple the time."""
        samples, (w, c, v) = len(a), self.parameters()
        for pairs in _pairs(a, b, steps):
            hidden = torch.addmm(c, pairs, w.T).relu_()  # [2 samples, width]
            slope = torch.full((2 * samples, 1), -1 / samples, device=a.device)  # of minus the bound, in each T
            slope[samples:] = (hidden[samples:] @ v.T).softmax(0)
            back = (slope * v).mul_(hidden.sign())
            self.optimiser.descend([back.T @ pairs, back.sum(0), slope.T @ hidden])


def _pairs(a: Tensor, b: Tensor, draws: int) -> Tensor:
    """For each draw the true pairs, then shuffled ones: [draws, 2 samples, 2 width]."""
    shuffles = torch.rand(draws, len(a), device=a.device).argsort(1)
    firsts = torch.cat([a.expand(draws, -1, -1), a[shuffles]], dim=1)
    return torch.cat([firsts, b.repeat(draws, 2, 1)], dim=2)
