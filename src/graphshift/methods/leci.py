from dataclasses import replace

from pydantic import Field
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from graphshift.graphs.batch import GraphBatch
from graphshift.methods.base import LossTerms, Setup
from graphshift.methods.environments import EnvironmentMethod
from graphshift.methods.gsat import FIRST_PRIOR, falling_prior
from graphshift.nn.blocks import Linear, mlp
from graphshift.nn.divergences import mean_bernoulli_kl, with_logistic_noise
from graphshift.nn.edge_scorer import EdgeScorer
from graphshift.nn.reversal import ramp, reverse_gradient
from graphshift.settings.search import LogUniform

FINAL_PRIOR = 0.5
HOT, COLD = 10.0, 0.1
STRENGTHS = ("environment_strength", "label_strength", "feature_strength")


class LECI(EnvironmentMethod):
    """Label and environment causal independence (Gui et al., 2023): two adversaries shape a noisy edge mask m.

    L = R(m) + cross-entropy(environment from m) + R(label from 1 - m) + beta KL(m || Bernoulli(r)). The selector climbs
    the two middle terms, each by its strength times a ramp. With `feature_strength`, all networks read MLP(x), from
    which a third adversary tries to tell the environment. https://arxiv.org/abs/2306.01103
    """

    name = "leci"
    step_cost = 5
    search_space = {**EnvironmentMethod.search_space, **dict.fromkeys(STRENGTHS, LogUniform(0.01, 20))}

    class Settings(EnvironmentMethod.Settings):
        environment_strength: float = Field(0.1, ge=0)  # how hard the selector hides the environment in what it keeps
        label_strength: float = Field(1.0, ge=0)  # how hard it hides the label in what it drops
        # How hard a filter hides the environment in the features; 0 is no filter.
        feature_strength: float = Field(0.0, ge=0)
        beta: float = Field(0.0, ge=0)  # the weight of the KL term
        decay_epochs: int = Field(60, ge=1)  # r falls by 0.1 after each this many
        cools: bool = False  # the noise's temperature falls from 10 to 0.1 over the run, and is not 1 throughout

    def __init__(self, settings: Settings, setup: Setup) -> None:
        super().__init__(settings, setup)
        features, width, environments = setup.node_width, setup.model.width, self.training_environment_count
        self.selector, self.scorer = setup.encoder(), EdgeScorer(width, batch_norm=True)
        self.environment_encoder, self.environment_head = setup.encoder(), Linear(width, environments)
        self.rest_encoder, self.rest_head = setup.encoder(), setup.head()
        self.filter = mlp(features, width, features, batch_norm=True) if settings.feature_strength else nn.Identity()
        self.feature_head = mlp(features, width, environments) if settings.feature_strength else None
        self.is_directed, self.clock, self.prior = setup.schema.directed, setup.clock, FIRST_PRIOR

    def forward(self, batch: GraphBatch) -> Tensor:
        batch, _, mask = self.attend(batch)
        return super().forward(batch.with_edges_scaled(mask))

    def loss(self, batch: GraphBatch) -> LossTerms:
        settings, rise = self.settings, ramp(self.clock.share_done)
        (batch, scores, mask), environments = self.attend(batch), self.training_environments(batch).index
        kept = batch.with_edges_scaled(reverse_gradient(mask, rise * settings.environment_strength))
        rest = batch.with_edges_scaled(1 - reverse_gradient(mask, rise * settings.label_strength))
        guesses = self.environment_head(self.environment_encoder.pooled(kept))
        terms: LossTerms = {
            "risk": self.risk(super().forward(batch.with_edges_scaled(mask)), batch),
            "environment_adversary": cross_entropy(guesses, environments),
            "label_adversary": self.risk(self.rest_head(self.rest_encoder.pooled(rest)), batch),
        }
        if self.feature_head is not None:
            by_node = self.feature_head(reverse_gradient(batch.x, rise * settings.feature_strength))
            terms["feature_adversary"] = cross_entropy(batch.nodes.mean(by_node), environments)
        if settings.beta:
            terms["information"] = settings.beta * mean_bernoulli_kl(scores, self.prior)
        return terms

    def attend(self, batch: GraphBatch) -> tuple[GraphBatch, Tensor, Tensor]:
        """The batch with filtered features, and its edges' logits and mask, each [edges]."""
        batch = replace(batch, x=self.filter(batch.x))
        scores = self.scorer(self.selector(batch), batch.edges)
        temperature = HOT * (COLD / HOT) ** self.clock.share_done if self.settings.cools and self.training else 1.0
        mask = (with_logistic_noise(scores) / temperature if self.training else scores).sigmoid()
        return batch, scores, mask if self.is_directed else batch.edges.both_ways(mask)

    def start_epoch(self, epoch: int) -> None:
        self.prior = falling_prior(epoch, self.settings.decay_epochs, FINAL_PRIOR)

    def explain(self, batch: GraphBatch) -> dict[str, Tensor]:
        return {"edge_scores": self.attend(batch)[2]}
