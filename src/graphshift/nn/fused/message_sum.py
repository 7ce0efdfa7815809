"""GIN's sum over edges that have features, with no [edges, width] tensor."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor

from graphshift.graphs.batch import Edges
from graphshift.nn.fused.kernel import Kernel, loops

MOST_KINDS = 32

_kinds: WeakKeyDictionary[Edges, tuple[np.ndarray, Tensor]] = WeakKeyDictionary()  # the layers of a pass share them


class MessageSum(Kernel):
    """own h_i + sum_j w_ji ReLU(h_j + table[kind of j -> i]), [nodes, width].

    A batch of molecules has about ten kinds of bond. So the caller embeds `features`, a row a kind, into the table.
    """

    def __init__(self, edges: Edges) -> None:
        if edges not in _kinds:
            _kinds[edges] = _kinds_of(edges)
        self.edges, (self.kinds, self.features) = edges, _kinds[edges]

    def plain(self, h: Tensor, own: Tensor, table: Tensor, weight: Tensor) -> Tensor:
        messages = (self.edges.senders.spread(h) + table[self.kinds.astype(int)]).relu()
        return own * h + self.edges.receivers.sum(weight.unsqueeze(1) * messages)

    def forward(self, *inputs: np.ndarray) -> np.ndarray:
        out = np.empty_like(inputs[0])
        loops().message_sum(*inputs, self.edges.ends, self.kinds, out)
        return out

    def backward(self, grad: np.ndarray, needs: Sequence[bool], *inputs: np.ndarray) -> Sequence[np.ndarray]:
        h, own, table, weight = inputs
        gradients = np.empty_like(h), np.empty_like(own), np.zeros_like(table), np.empty_like(weight)
        loops().message_sum_back(grad, inputs, self.edges.ends, self.kinds, gradients)
        return gradients


def _kinds_of(edges: Edges) -> tuple[np.ndarray, Tensor]:
    """Each edge's kind, [edges], and each kind's features, [kinds, features]."""
    assert edges.attr is not None
    attr, (kinds, examples) = np.ascontiguousarray(edges.attr.numpy()), np.empty((2, len(edges)), np.uint32)
    count = loops().find_kinds(attr, MOST_KINDS, kinds, examples)
    return kinds, torch.from_numpy(attr[examples[:count]])
