from pydantic import Field
from torch.nn.functional import cross_entropy

from graphshift.graphs.batch import GraphBatch
from graphshift.methods.base import LossTerms, Setup
from graphshift.methods.environments import EnvironmentMethod
from graphshift.nn.blocks import Linear
from graphshift.nn.reversal import ramp, reverse_gradient
from graphshift.settings.search import LogUniform


class DANN(EnvironmentMethod):
    """Domain-adversarial training (Ganin et al., 2016): a graph's vector z should not betray its environment e.

    L = R + penalty * cross-entropy(W z + b, e). W and b descend that term, and the encoder climbs it, by a factor that
    rises from 0 to 1 over the run. https://arxiv.org/abs/1505.07818
    """

    name = "dann"
    search_space = {**EnvironmentMethod.search_space, "penalty": LogUniform(0.001, 1)}

    class Settings(EnvironmentMethod.Settings):
        penalty: float = Field(0.1, ge=0)  # the weight of the adversary's term

    def __init__(self, settings: Settings, setup: Setup) -> None:
        super().__init__(settings, setup)
        self.adversary, self.clock = Linear(setup.model.width, self.training_environment_count), setup.clock

    def loss(self, batch: GraphBatch) -> LossTerms:
        z = self.encoder.pooled(batch)
        guesses = self.adversary(reverse_gradient(z, ramp(self.clock.share_done)))
        confusion = cross_entropy(guesses, self.training_environments(batch).index)
        return {"risk": self.risk(self.head(z), batch), "adversary": self.settings.penalty * confusion}
