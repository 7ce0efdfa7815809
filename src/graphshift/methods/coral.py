import torch
from pydantic import Field
from torch import Tensor

from graphshift.graphs.batch import GraphBatch
from graphshift.graphs.segments import Segments
from graphshift.methods.base import LossTerms
from graphshift.methods.environments import EnvironmentMethod
from graphshift.settings.search import LogUniform


class CORAL(EnvironmentMethod):
    """Deep correlation alignment (Sun and Saenko, 2016): graph vectors should vary alike in every environment.

    L = R + penalty * mean over pairs of |C_e - C_f|^2 / (4 width^2), where C_e is the covariance of the vectors of an
    environment with at least two graphs in the batch. https://arxiv.org/abs/1607.01719
    """

    name = "coral"
    search_space = {**EnvironmentMethod.search_space, "penalty": LogUniform(0.001, 1)}

    class Settings(EnvironmentMethod.Settings):
        penalty: float = Field(0.1, ge=0)  # the weight of the alignment term
        with_means: bool = False  # add the outer product of the mean to each C_e, as GOOD's code does

    def loss(self, batch: GraphBatch) -> LossTerms:
        z = self.encoder.pooled(batch)
        gap = covariance_gap(z, self.training_environments(batch), self.settings.with_means)
        return {"risk": self.risk(self.head(z), batch), "alignment": self.settings.penalty * gap}


def covariance_gap(z: Tensor, environments: Segments, with_means: bool) -> Tensor:
    """From z, [graphs, width]. Over n matrices, the mean of |C_e - C_f|^2 is 2 / (n - 1) sum_e |C_e - mean C|^2."""
    means, sizes = environments.mean(z), environments.sizes.view(-1, 1, 1)
    is_member = environments.index == torch.arange(environments.count, device=z.device).unsqueeze(1)
    centred = (z - environments.spread(means)) * is_member.unsqueeze(2)  # [environments, graphs, width]
    covariances = centred.mT @ centred / (sizes - 1).clamp(min=1)
    if with_means:
        covariances = covariances + means.unsqueeze(2) * means.unsqueeze(1)
    is_usable, count = sizes > 1, (sizes > 1).sum()
    deviations = (covariances - (covariances * is_usable).sum(0) / count.clamp(min=1)) * is_usable
    return 2 * deviations.square().sum() / (count - 1).clamp(min=1) / (4 * z.shape[1] ** 2)
