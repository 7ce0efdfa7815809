"""Kullback-Leibler divergences from a fixed prior, and the noise that relaxes a Bernoulli draw."""

import math

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid


def gaussian_kl(mu: Tensor, log_sigma: Tensor) -> Tensor:
    """KL(N(mu, sigma^2) || N(0, 1)) = (sigma^2 + mu^2 - 1) / 2 - log sigma, element by element."""
    return ((2 * log_sigma).exp() + mu.square() - 1) / 2 - log_sigma


def bernoulli_kl(logits: Tensor, prior: float) -> Tensor:
    """a log(a / p) + (1 - a) log((1 - a) / (1 - p)) for a = sigmoid(logits); finite however large they are."""
    on, off = logsigmoid(logits) - math.log(prior), logsigmoid(-logits) - math.log1p(-prior)
    return torch.lerp(off, on, logits.sigmoid())


def mean_bernoulli_kl(logits: Tensor, prior: float) -> Tensor:
    """Over [edges], and 0 for a batch without any."""
    return bernoulli_kl(logits, prior).sum() / max(len(logits), 1)


def with_logistic_noise(logits: Tensor) -> Tensor:
    """logits + log U - log(1 - U), which is positive with probability sigmoid(logits)."""
    return logits + torch.rand_like(logits).logit(eps=1e-7)
