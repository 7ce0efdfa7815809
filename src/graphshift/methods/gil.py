import torch
from pydantic import Field
from torch import Tensor

from graphshift.graphs.batch import GraphBatch
from graphshift.graphs.segments import Segments
from graphshift.methods.base import LossTerms, Setup
from graphshift.methods.environments import ReadsEnvironments
from graphshift.methods.selective import RationaleMethod
from graphshift.nn.edge_scorer import inner_products
from graphshift.nn.fused.kernel import without_kernels
from graphshift.nn.kmeans import kmeans
from graphshift.settings.search import LogUniform, OneOf

KMEANS = "kmeans"


class GIL(ReadsEnvironments, RationaleMethod):
    """Graph invariant learning (Li et al., 2022): cluster the rests into environments, and align their gradients.

    L = mean_e R_e + penalty * mean_e |grad R_e - mean_e grad R_e|^2, with gradients in the classifier's parameters.
    """

    name = "gil"
    step_cost = 7
    search_space = {**RationaleMethod.search_space, "penalty": LogUniform(1e-5, 1e-1), "clusters": OneOf(2, 3, 4)}
    own_environments = KMEANS

    class Settings(RationaleMethod.Settings):
        penalty: float = Field(1e-3, ge=0)  # the weight of the gradients' variance
        environments: str = KMEANS  # `kmeans` of each batch, as published, or `inferred`, or a column of the data
        clusters: int = Field(3, ge=2)  # how many environments k-means finds
        passes_embeddings: bool = False  # the classifier reads the selector's embeddings, as DIR's and CIGA's do

    def __init__(self, settings: Settings, setup: Setup) -> None:
        self.passes_embeddings = settings.passes_embeddings
        super().__init__(settings, setup)
        self.environment_count = self.count_environments(settings.environments, settings.clusters, setup.schema)

    def score_edges(self, h: Tensor, batch: GraphBatch) -> Tensor:
        return inner_products(h, batch.edges)

    def loss(self, batch: GraphBatch) -> LossTerms:
        rationale, rest = self.split(batch)
        if self.settings.environments == KMEANS:
            with torch.no_grad():
                environments = kmeans(self.embed_rest(rest), self.environment_count)
        else:
            environments = Segments(batch.columns[self.settings.environments], self.environment_count)
        with without_kernels():
            logits = self.classify(rationale)
        risks = environments.mean(self.task.loss(logits, batch.y))[environments.sizes > 0]
        variance = gradient_variance(risks, [*self.encoder.parameters(), *self.head.parameters()])
        return {"risk": risks.mean(), "gradient_variance": self.settings.penalty * variance}


def gradient_variance(risks: Tensor, parameters: list[Tensor]) -> Tensor:
    """The trace of the covariance, over [environments], of the risks' gradients; itself differentiable.

    That is the summed square of the gradients of E - 1 orthonormal contrasts of the risks, over E. Helmert's
    contrasts serve, and save one backward pass of the E.
    """
    total = risks.new_zeros(())
    for count in range(1, len(risks)):
        contrast = (risks[:count].sum() - count * risks[count]) / (count * (count + 1)) ** 0.5
        gradients = torch.autograd.grad(contrast, parameters, create_graph=True, materialize_grads=True)
        total = total + torch.cat([gradient.flatten() for gradient in gradients]).square().sum()
    return total / len(risks)
