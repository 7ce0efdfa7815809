from pydantic import Field

from graphshift.graphs.batch import GraphBatch
from graphshift.methods.base import LossTerms
from graphshift.methods.environments import EnvironmentMethod
from graphshift.settings.search import LogUniform


class VREx(EnvironmentMethod):
    """Variance risk extrapolation (Krueger et al., 2021): mean risk plus its variance over environments.

    L = R + penalty * mean_e (R_e - mean_e R_e)^2, over the environments that the batch holds.
    https://arxiv.org/abs/2003.00688
    """

    name = "vrex"
    search_space = {**EnvironmentMethod.search_space, "penalty": LogUniform(0.01, 100)}

    class Settings(EnvironmentMethod.Settings):
        penalty: float = Field(1.0, ge=0)  # the weight of the variance

    def loss(self, batch: GraphBatch) -> LossTerms:
        losses, environments = self.task.loss(self(batch), batch.y), self.environments(batch)
        variance = environments.variance_of_occupied(environments.mean(losses))
        return {"risk": losses.mean(), "variance": self.settings.penalty * variance}
