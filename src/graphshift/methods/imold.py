import torch
from pydantic import Field
from torch import Tensor
from torch.nn.functional import cosine_similarity, mse_loss

from graphshift.graphs.batch import GraphBatch
from graphshift.methods.base import LossTerms, Setup
from graphshift.methods.gated import GatedMethod
from graphshift.nn.blocks import mlp
from graphshift.nn.codebook import Codebook
from graphshift.settings.search import LogUniform, OneOf

CODE_DECAY = 0.9


class IMoLD(GatedMethod):
    """Invariant molecular representations in a discrete latent space (Zhuang et al., 2023).

    Q(h) is a node's nearest code, and S has a gate for each node and channel. z and z' are a graph's means of
    (h + Q(h)) S and (h + Q(h)) (1 - S). With j a random other graph, L = R(z) - invariance * cos(z, MLP[z; z'_j])
    + size_weight * |mean S - ratio| + commitment * (h - Q(h))^2. https://arxiv.org/abs/2310.14170
    """

    name = "imold"
    step_cost = 4
    fixed_network = {"readout": "mean"}
    search_space = {
        **GatedMethod.search_space,
        "ratio": OneOf(0.1, 0.3, 0.5, 0.7, 0.8, 0.9),
        "codes": OneOf(100, 1000, 4000, 10000),
        "invariance": LogUniform(0.001, 0.5),
    }

    class Settings(GatedMethod.Settings):
        ratio: float = Field(0.8, gt=0, le=1)  # the aim for a graph's mean gate
        codes: int = Field(4000, ge=1)  # how many there are
        invariance: float = Field(0.01, ge=0)  # the weight of the cosine
        size_weight: float = Field(0.5, ge=0)  # the weight of the gates' distance from `ratio`
        commitment: float = Field(0.1, ge=0)  # the weight of a node's distance from its code

    def __init__(self, settings: Settings, setup: Setup) -> None:
        width = setup.model.width
        super().__init__(settings, setup, gates=width)
        self.codebook = Codebook(settings.codes, width, CODE_DECAY)
        self.predictor = mlp(2 * width, width, width, batch_norm=True)

    def forward(self, batch: GraphBatch) -> Tensor:
        h = self.encoder(batch)
        nearest = self.codebook.nearest(h).spread(self.codebook.codes)
        return self.head(batch.nodes.mean((h + nearest) * self.gates(batch)))

    def terms(self, batch: GraphBatch) -> LossTerms:
        h, gates, settings = self.encoder(batch), self.gates(batch), self.settings
        members = self.codebook.nearest(h)
        nearest = members.spread(self.codebook.codes)
        if self.training:
            self.codebook.follow(h, members)
        both = h + nearest + (h - h.detach())  # the gradient passes straight through Q
        z, rest = batch.nodes.mean(both * gates), batch.nodes.mean(both * (1 - gates))
        swapped = torch.cat([z, rest[torch.randperm(len(batch), device=z.device)]], dim=1)
        return {
            "risk": self.risk(self.head(z), batch),
            "invariance": -settings.invariance * cosine_similarity(z.detach(), self.predictor(swapped)).mean(),
            "size": settings.size_weight * self.size_gap(gates, batch),
            "commitment": settings.commitment * mse_loss(h, nearest),
        }
