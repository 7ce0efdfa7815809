import torch
from pydantic import Field
from torch import Tensor

from graphshift.graphs.batch import GraphBatch
from graphshift.methods.base import LossTerms
from graphshift.methods.erm import ERM
from graphshift.settings.search import OneOf


class Mixup(ERM):
    """Mixup (Zhang et al., 2018) of graph vectors: a blend of two should be classified as that blend of their labels.

    Each batch draws a share s from Beta(alpha, alpha), and a partner j for each graph i. With the logits of
    s z_i + (1 - s) z_j, L = s R(y_i) + (1 - s) R(y_j). https://arxiv.org/abs/1710.09412
    """

    name = "mixup"
    search_space = {**ERM.search_space, "alpha": OneOf(0.4, 1.0, 2.0)}

    class Settings(ERM.Settings):
        alpha: float = Field(1.0, gt=0)  # below 1, most blends are near one of their two graphs

    def loss(self, batch: GraphBatch) -> LossTerms:
        alpha = torch.tensor(self.settings.alpha, device="cpu")  # a draw on a GPU would have to be waited for
        share = torch.distributions.Beta(alpha, alpha).sample().item()
        return {"risk": self.mixed_risk(batch, share, torch.randperm(len(batch), device=batch.y.device))}

    def mixed_risk(self, batch: GraphBatch, share: float, partners: Tensor) -> Tensor:
        z = self.encoder.pooled(batch)
        logits = self.head(torch.lerp(z[partners], z, share))
        return torch.lerp(self.task.loss(logits, batch.y[partners]), self.task.loss(logits, batch.y), share).mean()
