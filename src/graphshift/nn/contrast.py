"""The supervised contrastive loss (Khosla et al., 2020), for any choice of positives and negatives."""

import torch
from torch import Tensor
from torch.nn.functional import normalize


def contrast(vectors: Tensor, is_positive: Tensor, is_negative: Tensor, temperature: float) -> Tensor:
    """-mean_i mean_p log(exp(u_i . u_p / tau) / sum_k exp(u_i . u_k / tau)), over the graphs i that have a positive.

    u are the `vectors`, [graphs, width], at length 1. k runs over i's positives p and its negatives, which the masks
    mark, [graphs, graphs].
    """
    unit = normalize(vectors, dim=1)
    likeness = (unit @ unit.T / temperature).where(is_positive | is_negative, torch.finfo(unit.dtype).min)
    return mean_where(-mean_where(likeness.log_softmax(1), is_positive), is_positive.any(1))


def are_equal(values: Tensor) -> Tensor:
    """For each pair of [graphs], [graphs, graphs]."""
    return values.unsqueeze(0) == values.unsqueeze(1)


def mean_where(values: Tensor, chosen: Tensor) -> Tensor:
    """The mean of the chosen values along the last axis, or 0 where there is none."""
    return values.where(chosen, 0).sum(-1) / chosen.sum(-1).clamp(min=1)
