import math
from typing import Any, Literal

from pydantic import Field
from torch import Tensor, nn

from graphshift.graphs.batch import GraphBatch
from graphshift.graphs.schema import Schema
from graphshift.methods.base import LossTerms, Method, Setup
from graphshift.nn.blocks import Dropout, Linear
from graphshift.nn.divergences import mean_bernoulli_kl, with_logistic_noise
from graphshift.nn.edge_scorer import PairLinear
from graphshift.nn.fused.instance_norm import instance_norm_relu
from graphshift.settings.search import OneOf
from graphshift.settings.shared import TrainingSettings

FIRST_PRIOR, PRIOR_STEP = 0.9, 0.1


class GSAT(Method):
    """Graph stochastic attention (Miao et al., 2022): noise on every edge, which the network lifts where it must.

    One network runs twice. The first pass gives logits q; the second weighs each message by alpha = sigmoid(q + noise).
    L = R + beta * mean KL(Bernoulli(sigmoid(q)) || Bernoulli(r)), where r falls from 0.9 to `final_prior`.
    https://arxiv.org/abs/2201.12987
    """

    name = "gsat"
    step_cost = 3
    search_space = {**Method.search_space, "beta": OneOf(0.01, 0.1, 1.0), "final_prior": OneOf(0.5, 0.7)}

    class Settings(Method.Settings):
        beta: float = Field(1.0, ge=0)  # the weight of the KL term
        final_prior: float = Field(0.7, gt=0, le=FIRST_PRIOR)  # where r ends
        decay_epochs: int = Field(10, ge=1)  # r falls by 0.1 after each this many
        attend_to: Literal["edges", "nodes"] = "edges"  # with `nodes`, an edge gets the product of its ends' attention
        scorer_dropout: float = Field(0.5, ge=0, lt=1)  # in the MLP that gives q

    def __init__(self, settings: Settings, setup: Setup) -> None:
        super().__init__(settings, setup)
        self.encoder, self.head = setup.encoder(), setup.head()
        self.scorer = Scorer(setup.model.width, settings.attend_to == "edges", settings.scorer_dropout)
        self.is_directed = setup.schema.directed
        self.prior = FIRST_PRIOR

    def forward(self, batch: GraphBatch) -> Tensor:
        return self.classify(batch, self.attention(self.score(batch), batch))

    def loss(self, batch: GraphBatch) -> LossTerms:
        scores = self.score(batch)
        information = mean_bernoulli_kl(scores, self.prior)
        risk = self.risk(self.classify(batch, self.attention(scores, batch)), batch)
        return {"risk": risk, "information": self.settings.beta * information}

    def score(self, batch: GraphBatch) -> Tensor:
        """q: [edges], or [nodes]."""
        return self.scorer(self.encoder(batch), batch)

    def attention(self, scores: Tensor, batch: GraphBatch) -> Tensor:
        """alpha, [edges]."""
        alpha, edges = (with_logistic_noise(scores) if self.training else scores).sigmoid(), batch.edges
        if self.settings.attend_to == "nodes":
            return edges.product_of_ends(alpha)
        return alpha if self.is_directed else edges.both_ways(alpha)

    def classify(self, batch: GraphBatch, alpha: Tensor) -> Tensor:
        return self.head(self.encoder.pooled(batch.with_edges_scaled(alpha)))

    def explain(self, batch: GraphBatch) -> dict[str, Tensor]:
        return {"edge_scores": self.attention(self.score(batch), batch)}

    def start_epoch(self, epoch: int) -> None:
        self.prior = falling_prior(epoch, self.settings.decay_epochs, self.settings.final_prior)

    def is_warm(self) -> bool:
        return self.prior == self.settings.final_prior

    @classmethod
    def objection(cls, settings: Any, schema: Schema, training: TrainingSettings) -> str | None:
        needed = 1 + settings.decay_epochs * math.ceil(round((FIRST_PRIOR - settings.final_prior) / PRIOR_STEP, 6))
        if needed <= training.epochs:
            return None
        return (
            f"its prior reaches {settings.final_prior} in epoch {needed}, and no earlier epoch may be chosen, but "
            f"training ends after {training.epochs}. Lower GSAT's `decay_epochs`, or raise `training.epochs`."
        )


def falling_prior(epoch: int, decay_epochs: int, final_prior: float) -> float:
    return max(final_prior, round(FIRST_PRIOR - PRIOR_STEP * ((epoch - 1) // decay_epochs), 6))


class Scorer(nn.Module):
    """An MLP on [h_j; h_i] (widths 4d, d, 1) or on h_v (2d, d, 1), its hidden layers normalised within each graph."""

    def __init__(self, width: int, on_edges: bool, dropout: float) -> None:
        super().__init__()
        self.on_edges, hidden = on_edges, (4 if on_edges else 2) * width
        self.first = PairLinear(width, hidden) if on_edges else Linear(width, hidden)
        self.later = nn.ModuleList([Linear(hidden, width), Linear(width, 1)])
        self.dropout = Dropout(dropout)

    def forward(self, h: Tensor, batch: GraphBatch) -> Tensor:
        x, graphs = (
            (self.first(h, batch.edges), batch.edges_by_graph) if self.on_edges else (self.first(h), batch.nodes)
        )
        for layer in self.later:
            x = layer(self.dropout(instance_norm_relu(x, graphs)))
        return x.squeeze(1)
