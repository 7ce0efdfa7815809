import math

import torch
from pydantic import Field
from torch import Tensor

from graphshift.graphs.batch import GraphBatch
from graphshift.methods.base import LossTerms, Setup
from graphshift.methods.environments import EnvironmentMethod
from graphshift.settings.search import LogUniform


class GroupDRO(EnvironmentMethod):
    """Group distributionally robust optimisation (Sagawa et al., 2020): weight moves to the groups that do worst.

    At each step q_g <- q_g exp(step_size R_g), renormalised; then L = sum_g q_g R_g. q lasts for the whole run.
    https://arxiv.org/abs/1911.08731
    """

    name = "groupdro"
    search_space = {**EnvironmentMethod.search_space, "step_size": LogUniform(1e-3, 1e-1)}

    class Settings(EnvironmentMethod.Settings):
        step_size: float = Field(0.01, ge=0)  # how fast weight moves to the worst environments

    log_q: Tensor

    def __init__(self, settings: Settings, setup: Setup) -> None:
        super().__init__(settings, setup)
        self.register_buffer("log_q", torch.full([self.environment_count], -math.log(self.environment_count)))

    def loss(self, batch: GraphBatch) -> LossTerms:
        risks = self.environments(batch).mean(self.task.loss(self(batch), batch.y))  # 0 for an absent group
        return {"robust_risk": (self.reweigh(risks.detach()) * risks).sum()}

    def reweigh(self, risks: Tensor) -> Tensor:
        self.log_q = (self.log_q + self.settings.step_size * risks).log_softmax(0)
        return self.log_q.exp()
