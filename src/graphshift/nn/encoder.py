"""A stack of message-passing layers or a whole backbone, and the readout that gives one vector a graph."""

from typing import cast

from torch import Tensor, nn

from graphshift.graphs.batch import GraphBatch
from graphshift.graphs.schema import Schema
from graphshift.graphs.segments import Segments
from graphshift.nn.backbones.base import Backbone, Layer
from graphshift.nn.blocks import Dropout, Linear, mlp, normalisation
from graphshift.nn.root_readout import RootReadout
from graphshift.nn.words import Words
from graphshift.registry import BACKBONES
from graphshift.settings.shared import ModelSettings
from graphshift.study.plugins import Breach, described

READOUTS = {"mean": Segments.mean, "sum": Segments.sum, "max": Segments.max}


class Encoder(nn.Module):
    """From a batch to its nodes' embeddings, [nodes, width], and by the readout to its graphs'."""

    readout: str
    root_readout: RootReadout | None

    def add_readout(self, model: ModelSettings, schema: Schema | None) -> None:
        self.readout = model.readout
        self.root_readout = RootReadout(model.width, schema) if schema and model.readout == "root" else None

    def pooled(self, batch: GraphBatch) -> Tensor:
        """[graphs, width]"""
        h = self(batch)
        return READOUTS[self.readout](batch.nodes, h) if self.root_readout is None else self.root_readout(h, batch)


def encoder_for(model: ModelSettings, node_width: int, edge_width: int, schema: Schema | None = None) -> Encoder:
    kind = WholeEncoder if issubclass(BACKBONES[model.backbone], Backbone) else Stack
    return kind(model, node_width, edge_width, schema)


class WholeEncoder(Encoder):
    def __init__(self, model: ModelSettings, node_width: int, edge_width: int, schema: Schema | None = None) -> None:
        super().__init__()
        self.backbone, self.width = BACKBONES[model.backbone](model, node_width, edge_width), model.width
        self.add_readout(model, schema)

    def forward(self, batch: GraphBatch) -> Tensor:
        h, shape = self.backbone(batch), [batch.num_nodes, self.width]
        if not isinstance(h, Tensor) or list(h.shape) != shape:
            raise Breach(
                self.backbone, "forward", f"must return [nodes, model.width], here {shape}, and not {described(h)}"
            )
        return h


class Stack(Encoder):
    """A linear map to `width`, then `layers` times: message passing, BatchNorm, ReLU, dropout.

    Without `last_relu` the last layer has no ReLU.

    Where the data has a vocabulary, the vectors of a node's words are added to that first map.

    The virtual node is a vector a graph. It starts at 0; after each layer but the last it becomes an MLP of itself
    plus the sum of the graph's nodes, and is added to every node.
    """

    def __init__(self, model: ModelSettings, node_width: int, edge_width: int, schema: Schema | None = None) -> None:
        super().__init__()
        width, layer = model.width, BACKBONES[model.backbone]
        self.embed = Linear(node_width, width)
        self.layers = nn.ModuleList(layer.build(model, edge_width) for _ in range(model.layers))
        self.norms = nn.ModuleList(normalisation(width, model.batch_norm) for _ in range(model.layers))
        self.virtual_updates = nn.ModuleList(
            mlp(width, 2 * width, width, batch_norm=model.batch_norm).append(normalisation(width, model.batch_norm))
            for _ in range(model.layers - 1 if model.virtual_node else 0)
        )
        self.dropout = Dropout(model.dropout)
        self.last_relu = model.last_relu
        self.add_readout(model, schema)
        self.words = Words(schema.vocabulary, width, model.word_dropout) if schema and schema.vocabulary else None
        if self.words is not None:  # at its usual size, the map of a node's one or two marks would drown its words
            for parameter in self.embed.parameters():
                nn.init.zeros_(parameter)

    def forward(self, batch: GraphBatch) -> Tensor:
        """[nodes, width]"""
        h, embed = (
            (batch.x, self.embed) if self.words is None else (self.embed(batch.x) + self.words(batch.words), None)
        )
        virtual: Tensor | float = 0.0
        for depth, (layer, norm) in enumerate(zip(self.layers, self.norms, strict=True)):
            if self.last_relu or depth + 1 < len(self.layers):
                h = cast(Layer, layer).block(h, batch.edges, norm, embed)
            else:
                h = norm(layer(h if embed is None else embed(h), batch.edges))
            h, embed = self.dropout(h), None
            if depth < len(self.virtual_updates):
                virtual = self.dropout(self.virtual_updates[depth](batch.nodes.sum(h) + virtual).relu())
                h = h + batch.nodes.spread(virtual)
        return h
