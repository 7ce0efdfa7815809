import torch
from pydantic import Field
from torch import Tensor

from graphshift.graphs.batch import GraphBatch
from graphshift.methods.base import LossTerms, Setup
from graphshift.methods.gated import GatedMethod
from graphshift.settings.search import OneOf


class GREA(GatedMethod):
    """Rationalisation with environment-based augmentation (Liu et al., 2022): a rationale holds beside any rest.

    With a gate m for each node, graph i's rationale is r_i = sum m h and its rest c_i = sum (1 - m) h.
    L = R(r_i) + mean_ij loss(r_i + c_j, y_i) + mean_i |mean m - ratio|. https://arxiv.org/abs/2206.02886
    """

    name = "grea"
    fixed_network = {"readout": "sum"}
    search_space = {**GatedMethod.search_space, "ratio": OneOf(0.05, 0.1, 0.2, 0.4, 0.6, 0.8)}

    class Settings(GatedMethod.Settings):
        ratio: float = Field(0.4, gt=0, le=1)  # the aim for a graph's mean gate

    def __init__(self, settings: Settings, setup: Setup) -> None:
        super().__init__(settings, setup, gates=1)

    def forward(self, batch: GraphBatch) -> Tensor:
        return self.head(batch.nodes.sum(self.gates(batch) * self.encoder(batch)))

    def terms(self, batch: GraphBatch) -> LossTerms:
        h, gates = self.encoder(batch), self.gates(batch)
        rationales, rests = batch.nodes.sum(gates * h), batch.nodes.sum((1 - gates) * h)
        swapped = self.head((rationales + rests.unsqueeze(1)).flatten(0, 1))  # [j and i, outputs]
        return {
            "risk": self.risk(self.head(rationales), batch),
            "swapped_risk": self.task.loss(swapped, torch.cat([batch.y] * len(batch))).mean(),
            "size": self.size_gap(gates, batch),
        }
