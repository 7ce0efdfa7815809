from collections.abc import Iterator

from pydantic import Field
from torch import Tensor, nn

from graphshift.graphs.batch import GraphBatch
from graphshift.methods.base import LossTerms, Method, Setup
from graphshift.nn.blocks import Linear
from graphshift.nn.critic import Critic
from graphshift.settings.search import LogUniform, OneOf


class GIB(Method):
    """Graph information bottleneck (Yu et al., 2021): a soft subgraph that predicts the label and says little else.

    S assigns each node to the subgraph or the rest; u = sum_v S_v1 h_v is classified; g = mean_v h_v. A critic is
    trained to estimate I(g; u), and L = (1 - gamma) (R + beta I) + gamma L_connectivity.
    https://arxiv.org/abs/2010.05563
    """

    name = "gib"
    fixed_network = {"readout": "sum"}
    search_space = {**Method.search_space, "beta": LogUniform(0.01, 1), "gamma": OneOf(0.1, 0.3, 0.5, 0.8)}

    class Settings(Method.Settings):
        beta: float = Field(0.1, ge=0)  # the weight of the information term
        gamma: float = Field(0.3, ge=0, lt=1)  # the connectivity term's share of the loss
        critic_steps: int = Field(20, ge=1)  # steps of the critic for each step of the model
        critic_lr: float = Field(1e-3, gt=0)  # the critic's learning rate

    def __init__(self, settings: Settings, setup: Setup) -> None:
        super().__init__(settings, setup)
        width = setup.model.width
        self.encoder, self.head = setup.encoder(), setup.head()
        self.assigner = nn.Sequential(Linear(width, width), nn.Tanh(), Linear(width, 2), nn.Softmax(dim=1))
        self.critic = Critic(width, settings.critic_lr)

    def trained_parameters(self) -> Iterator[nn.Parameter]:
        return (parameter for name, parameter in self.named_parameters() if not name.startswith("critic."))

    def forward(self, batch: GraphBatch) -> Tensor:
        return self.head(self.embed(batch)[1])

    def embed(self, batch: GraphBatch) -> tuple[Tensor, Tensor, Tensor]:
        """g and u, each [graphs, width], and S, [nodes, 2]."""
        h = self.encoder(batch)
        assignment = self.assigner(h)
        return batch.nodes.mean(h), batch.nodes.sum(assignment[:, :1] * h), assignment

    def loss(self, batch: GraphBatch) -> LossTerms:
        whole, part, assignment = self.embed(batch)
        self.critic.fit(whole, part, self.settings.critic_steps)
        gamma = self.settings.gamma
        return {
            "risk": (1 - gamma) * self.risk(self.head(part), batch),
            "information": (1 - gamma) * self.settings.beta * self.critic(whole, part),
            "connectivity": gamma * connectivity_loss(assignment, batch),
        }

    def explain(self, batch: GraphBatch) -> dict[str, Tensor]:
        return {"edge_scores": batch.edges.product_of_ends(self.embed(batch)[2][:, 0])}


def connectivity_loss(assignment: Tensor, batch: GraphBatch) -> Tensor:
    """Half the summed square of (diagonal - 1) in S^T A S, its rows scaled to sum 1. With no edges it is 0."""
    arriving = batch.edges.propagate(assignment)  # A^T S
    within, across = batch.nodes.sum(arriving * assignment), batch.nodes.sum(arriving * assignment.flip(1))
    return (across / (within + across + 1e-8)).square().sum(1).mean() / 2
