"""The contracts of a message-passing layer, and of a whole network in its place.

In the equations, j -> i is an edge, w_ji its weight and e_ji its features. Every layer uses both where the graphs
have them, and passes gradients to the weights.
"""

from abc import ABC, abstractmethod
from typing import ClassVar, Self

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from graphshift.graphs.batch import Edges, GraphBatch
from graphshift.graphs.graph_set import GraphSet
from graphshift.graphs.schema import Schema
from graphshift.nn.blocks import Linear, norm_relu
from graphshift.nn.products import linear
from graphshift.settings.shared import ModelSettings

LEAST_DEGREE = 1e-12  # keeps the gradient finite where a learnt mask has all but removed a node's edges


class Architecture(nn.Module, ABC):
    """What `model.backbone` names: a `Layer` that the encoder stacks, or a whole `Backbone`."""

    kind: ClassVar[str] = "backbone"
    name: ClassVar[str]  # what `model.backbone` calls it
    reads_arcs: ClassVar[bool] = False

    @classmethod
    def objection(cls, model: ModelSettings, schema: Schema) -> str | None:
        """Why it cannot work on this kind of data. A study that asks for it is refused."""
        return None

    @classmethod
    def check(cls, model: ModelSettings, graphs: GraphSet) -> None:
        """Before training, raise a `UserError` that names a graph that it cannot read."""


class Backbone(Architecture):
    """A whole network, from a batch's own features to its nodes' embeddings. The encoder adds only the readout."""

    def __init__(self, model: ModelSettings, node_width: int, edge_width: int) -> None:
        super().__init__()

    @classmethod
    def objection(cls, model: ModelSettings, schema: Schema) -> str | None:
        if model.virtual_node:
            return f"'{cls.name}' is a whole network, with no place for `model.virtual_node`. Remove that."
        return f"'{cls.name}' is a whole network, and cannot read a vocabulary of words." if schema.vocabulary else None

    @abstractmethod
    def forward(self, batch: GraphBatch) -> Tensor:
        """[nodes, model.width]"""


class Layer(Architecture):
    """One round of message passing. The encoder stacks `model.layers` of them, with BatchNorm, ReLU and dropout."""

    def __init__(self, width: int, edge_width: int, batch_norm: bool) -> None:
        super().__init__()
        self.embed_edges = Linear(edge_width, width, bias=False) if edge_width else None

    @classmethod
    def build(cls, model: ModelSettings, edge_width: int) -> Self:
        return cls(model.width, edge_width, model.batch_norm)

    @abstractmethod
    def forward(self, h: Tensor, edges: Edges) -> Tensor:
        """[nodes, width] to [nodes, width]."""

    def block(self, h: Tensor, edges: Edges, norm: nn.Module, embed: Linear | None = None) -> Tensor:
        """ReLU(norm(layer(h))), as an encoder runs it. A first layer gets raw features, and the map `embed` for them.

        A layer may override this with a faster way to the same result.
        """
        return norm_relu(norm, self(h if embed is None else embed(h), edges))


class MixingLayer(Layer):
    """A layer that mixes the nodes in a few linear ways, and applies one linear map to the results side by side."""

    mixtures: ClassVar[int]
    is_linear: ClassVar[bool] = True  # if so, the BatchNorm that follows would cancel a bias

    def __init__(self, width: int, edge_width: int, batch_norm: bool, out_width: int | None = None) -> None:
        super().__init__(width, edge_width, batch_norm)
        self.linear = Linear(self.mixtures * width, out_width or width, bias=not (batch_norm and self.is_linear))

    @abstractmethod
    def mix(self, h: Tensor, edges: Edges) -> list[Tensor]:
        """`mixtures` tensors shaped like h."""

    def finish(self, out: Tensor, edges: Edges) -> Tensor:
        return out

    def forward(self, h: Tensor, edges: Edges) -> Tensor:
        return self.mix_and_map(h, edges, self.linear.weight)

    def block(self, h: Tensor, edges: Edges, norm: nn.Module, embed: Linear | None = None) -> Tensor:
        h, weight = (h, self.linear.weight) if embed is None else self.fold(embed, h)
        return norm_relu(norm, self.mix_and_map(h, edges, weight))

    def mix_and_map(self, h: Tensor, edges: Edges, weight: Tensor) -> Tensor:
        mixed = self.mix(h, edges)
        return self.finish(linear(torch.cat(mixed, dim=1) if mixed[1:] else mixed[0], weight, self.linear.bias), edges)

    def fold(self, embed: Linear, x: Tensor) -> tuple[Tensor, Tensor]:
        """Mixing nodes commutes with embedding them, so mix the few raw features, and fold the two maps into one."""
        if self.embed_edges is not None or embed.in_features >= embed.out_features:
            return embed(x), self.linear.weight
        affine = torch.cat([embed.weight, embed.bias.unsqueeze(1)], dim=1)  # acts on [x, 1]
        folded = self.linear.weight.view(-1, embed.out_features) @ affine
        return pad(x, (0, 1), value=1), folded.view(self.linear.out_features, -1)

    def neighbour_sum(self, h: Tensor, edges: Edges) -> Tensor:
        """The sum over j -> i of w_ji (h_j + E e_ji). E is linear, so it is applied once a node, not once an edge."""
        total = edges.propagate(h)
        return total if self.embed_edges is None else total + self.embed_edges(edges.attr_sum)


def inverse_root(degree: Tensor) -> Tensor:
    """1 / sqrt(degree), or 0 for a node without edges."""
    return degree.clamp(min=LEAST_DEGREE).rsqrt() * (degree > 0)
