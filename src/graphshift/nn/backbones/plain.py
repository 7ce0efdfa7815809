from typing import Self

from torch import Tensor

from graphshift.graphs.batch import Edges
from graphshift.nn.backbones.base import MixingLayer, inverse_root
from graphshift.settings.shared import ModelSettings


class Plain(MixingLayer):
    """One linear map of a sum of nodes. Its settings are the steps from an MLP to a GCN with edge features.

    h_i' = W sum_j a_ji h_j + b. With `messages_from`, j is i itself, its neighbours, or both. With `normalisation`,
    a_ji is w_ji, w_ji / d_i or w_ji / sqrt(d_i d_j), where d_i = sum_j w_ji over those same j, and w_ii = 1.
    """

    name = "plain"
    mixtures = 1

    def __init__(
        self,
        width: int,
        edge_width: int,
        batch_norm: bool,
        messages_from: str = "both",
        normalisation: str = "symmetric",
    ) -> None:
        super().__init__(width, 0 if messages_from == "self" else edge_width, batch_norm)
        self.messages_from, self.normalisation = messages_from, normalisation

    @classmethod
    def build(cls, model: ModelSettings, edge_width: int) -> Self:
        edge_width = edge_width if model.edge_features else 0
        return cls(model.width, edge_width, model.batch_norm, model.messages_from, model.normalisation)

    def mix(self, h: Tensor, edges: Edges) -> list[Tensor]:
        if self.messages_from == "self":
            return [h]
        has_loop = self.messages_from == "both"

        def total(h: Tensor) -> Tensor:
            return h + self.neighbour_sum(h, edges) if has_loop else self.neighbour_sum(h, edges)

        if self.normalisation == "none":
            return [total(h)]
        scale = inverse_root(edges.degree + has_loop)
        return [scale * (scale * total(h) if self.normalisation == "mean" else total(scale * h))]
