from pydantic import Field
from torch import Tensor

from graphshift.graphs.batch import GraphBatch
from graphshift.methods.base import LossTerms
from graphshift.methods.environments import EnvironmentMethod
from graphshift.settings.search import LogUniform


class IRM(EnvironmentMethod):
    """Invariant risk minimisation (Arjovsky et al., 2019): no environment should gain from rescaling the logits.

    L = R + penalty * mean_e g_e^2, where g_e = d R_e(w z) / dw at w = 1. https://arxiv.org/abs/1907.02893
    """

    name = "irm"
    search_space = {**EnvironmentMethod.search_space, "penalty": LogUniform(0.01, 100)}

    class Settings(EnvironmentMethod.Settings):
        penalty: float = Field(1.0, ge=0)  # the weight of the invariance term

    def loss(self, batch: GraphBatch) -> LossTerms:
        logits, environments = self(batch), self.environments(batch)
        slopes = environments.mean(self.slope(logits, batch.y))  # [environments]
        invariance = environments.mean_of_occupied(slopes.square())
        return {"risk": self.risk(logits, batch), "invariance": self.settings.penalty * invariance}

    def slope(self, logits: Tensor, y: Tensor) -> Tensor:
        """d loss(w z) / dw at w = 1, [graphs]. The closed form spares a second backward pass."""
        return (self.task.loss_gradient(logits, y) * logits).sum(1)
