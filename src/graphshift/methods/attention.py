from typing import Any, cast

import torch
from torch import Tensor

from graphshift.graphs.batch import GraphBatch
from graphshift.methods.base import Setup
from graphshift.methods.erm import ERM
from graphshift.nn.attended import Attended
from graphshift.nn.backbones.base import Layer
from graphshift.nn.encoder import Stack
from graphshift.settings.shared import ModelSettings


class Attention(ERM):
    """Graph attention (Velickovic et al., 2018): ERM, on layers that learn how much each message counts.

    Those are GAT layers of the study's depth and width or, with `keep_backbone`, the study's own, each `Attended`.
    https://arxiv.org/abs/1710.10903
    """

    name = "attention"
    wraps_layers = True

    class Settings(ERM.Settings):
        keep_backbone: bool = False  # weigh the messages of the study's own layers, and do not replace them by GAT

    encoder: Stack

    def __init__(self, settings: Settings, setup: Setup) -> None:
        super().__init__(settings, setup)
        if settings.keep_backbone:
            for depth, layer in enumerate(self.encoder.layers):
                self.encoder.layers[depth] = Attended(cast(Layer, layer), setup.model.width, setup.edge_width)

    @classmethod
    def network(cls, settings: Any, model: ModelSettings) -> ModelSettings:
        return model if settings.keep_backbone else model.model_copy(update={"backbone": "gat"})

    def explain(self, batch: GraphBatch) -> dict[str, Tensor]:
        """An edge's score is its attention, averaged over the layers."""
        by_layer = []

        def note(layer: Any, inputs: tuple[Any, ...]) -> None:
            by_layer.append(layer.attention(*inputs))

        hooks = [layer.register_forward_pre_hook(note) for layer in self.encoder.layers]
        self.encoder(batch)
        for hook in hooks:
            hook.remove()
        return {"edge_scores": torch.stack(by_layer).mean(0)}
