from typing import cast

import torch
from torch import Tensor, nn

from graphshift.graphs.batch import GraphBatch
from graphshift.graphs.schema import Schema
from graphshift.nn.backbones.base import Backbone
from graphshift.nn.backbones.gin import GIN
from graphshift.nn.blocks import Dropout, Linear, mlp, norm_relu, normalisation
from graphshift.settings.shared import ModelSettings


class GOODGIN(Backbone):
    """The GIN of the GOOD benchmark (Gui et al., 2022, https://arxiv.org/abs/2206.08452).

    Unlike a stack of `gin` layers it fixes eps at 0, and has no ReLU after its last layer. It embeds the nodes first
    only where bond features must be added to them. Its virtual node starts as a learnt vector, joins from the second
    layer on, and has one MLP for all its updates.
    """

    name = "good-gin"

    def __init__(self, model: ModelSettings, node_width: int, edge_width: int) -> None:
        super().__init__(model, node_width, edge_width)
        width, batch_norm = model.width, model.batch_norm
        self.embed = Linear(node_width, width, bias=False) if edge_width else nn.Identity()
        widths = [width if edge_width else node_width] + [width] * (model.layers - 1)
        self.layers = nn.ModuleList(_FixedGIN(before, width, edge_width, batch_norm) for before in widths)
        self.norms = nn.ModuleList(normalisation(width, batch_norm) for _ in widths)
        self.dropout = Dropout(model.dropout)
        self.virtual_start = nn.Parameter(torch.randn(width)) if model.virtual_node else None
        if model.virtual_node:
            self.virtual_update = mlp(width, 2 * width, width, batch_norm=batch_norm)
            self.virtual_norm = normalisation(width, batch_norm)

    @classmethod
    def objection(cls, model: ModelSettings, schema: Schema) -> str | None:
        return super().objection(model.model_copy(update={"virtual_node": False}), schema)

    def forward(self, batch: GraphBatch) -> Tensor:
        h, last = self.embed(batch.x), len(self.layers) - 1
        virtual = None if self.virtual_start is None else self.virtual_start.expand(len(batch), -1)
        for depth, (layer, norm) in enumerate(zip(self.layers, self.norms, strict=True)):
            if virtual is not None and depth > 0:
                h = h + batch.nodes.spread(virtual)
            h = self.dropout(
                cast(GIN, layer).block(h, batch.edges, norm) if depth < last else norm(layer(h, batch.edges))
            )
            if virtual is not None and 0 < depth < last:
                virtual = self.dropout(norm_relu(self.virtual_norm, self.virtual_update(batch.nodes.sum(h) + virtual)))
        return h


class _FixedGIN(GIN):
    def __init__(self, before: int, width: int, edge_width: int, batch_norm: bool) -> None:
        super().__init__(width, edge_width, batch_norm)
        del self.eps
        self.register_buffer("eps", torch.zeros(1), persistent=False)
        self.mlp = mlp(before, 2 * width, width, batch_norm=batch_norm)
