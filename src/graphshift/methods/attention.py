from typing import Any

import torch
from torch import Tensor

from graphshift.graphs.batch import GraphBatch
from graphshift.methods.erm import ERM
from graphshift.settings.shared import ModelSettings


class Attention(ERM):
    """Graph attention networks (Velickovic et al., 2018): ERM on GAT layers of the study's depth and width."""

    name = "attention"

    @classmethod
    def network(cls, settings: Any, model: ModelSettings) -> ModelSettings:
        return model.model_copy(update={"backbone": "gat"})

    def explain(self, batch: GraphBatch) -> dict[str, Tensor]:
        """An edge's score is its attention, averaged over heads and layers."""
        by_layer = []

        def note(layer: Any, inputs: tuple[Any, ...]) -> None:
            by_layer.append(layer.attend(*inputs)[1][: len(batch.edges)].mean(1))

        hooks = [layer.register_forward_pre_hook(note) for layer in self.encoder.layers]
        self.encoder(batch)
        for hook in hooks:
            hook.remove()
        return {"edge_scores": torch.stack(by_layer).mean(0)}
