"""Constrained Variational Generation. docs/cvg.md gives each departure from the paper and its reason."""

from typing import Literal

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn.functional import normalize, softplus

from graphshift.graphs.batch import GraphBatch
from graphshift.methods.base import LossTerms, Method, Setup
from graphshift.nn.blocks import Linear
from graphshift.nn.dense_gcn import DenseGCN
from graphshift.nn.divergences import bernoulli_kl, gaussian_kl, with_logistic_noise
from graphshift.settings.search import LogUniform, OneOf

LOG_SIGMA_RANGE = (-8.0, 4.0)


class CVG(Method):
    """Constrained variational generation: encode a graph as a Gaussian, draw a small new graph, and classify that."""

    name = "cvg"
    step_cost = 3
    search_space = {
        **Method.search_space,
        "beta_r": LogUniform(0.01, 3),
        "beta_g": LogUniform(0.01, 3),
        "nodes": OneOf(3, 5, 10),
    }

    class Settings(Method.Settings):
        nodes: int = Field(5, ge=2)  # in each generated graph, the paper's N
        beta_r: float = Field(1.0, ge=0)  # the weight of the regularisation L_r; 0 switches it off
        beta_g: float = Field(1.0, ge=0)  # the weight of the generation loss L_g; 0 switches it off
        edge_prior: float = Field(0.5, gt=0, lt=1)  # the prior chance of an edge, the paper's epsilon
        positives: int = Field(1, ge=1)  # further draws from each graph in L_g, the paper's S
        negatives: int = Field(5, ge=1)  # graphs of another label in L_g, the paper's K
        temperature: float = Field(1.0, gt=0)  # of L_g, the paper's tau
        classifier_layers: int = Field(3, ge=1)  # of the GCN on the generated graph
        classifier_width: int = Field(128, ge=1)  # of that GCN
        classifier_dropout: float = Field(0.1, ge=0, lt=1)  # of that GCN
        variational: bool = True  # if not, z = mu and edges are weighted by alpha
        kl: Literal["mean", "sum"] = "mean"  # `sum` is Eq. 13 as printed
        kl_diagonal: bool = False  # include i = j, as Eq. 13 does
        contrast: Literal["normalised", "printed"] = "normalised"  # `printed` is Eq. 14 as printed
        inference_edges: Literal["top-k", "threshold"] = "top-k"  # `threshold` keeps the pairs whose alpha is above 0.5

    settings: Settings
    pairs: Tensor

    def __init__(self, settings: Settings, setup: Setup) -> None:
        super().__init__(settings, setup)
        width, nodes = setup.model.width, settings.nodes
        self.mu_encoder, self.to_mu = setup.encoder(), Linear(width, width)
        self.sigma_encoder, self.to_log_sigma = setup.encoder(), Linear(width, width)
        self.projections = nn.Parameter(torch.empty(nodes, width, width).uniform_(-1, 1) / width**0.5)  # each W_i
        widths = [width] + [settings.classifier_width] * settings.classifier_layers
        self.classifier = DenseGCN(widths, settings.classifier_dropout)
        self.head = setup.head(settings.classifier_width)
        self.register_buffer("pairs", torch.ones(nodes, nodes).triu(1), persistent=False)  # each i < j once

    def forward(self, batch: GraphBatch) -> Tensor:
        x, _, adjacency = self.generate(*self.encode(batch))
        return self.head(self.classifier(x, adjacency))

    def loss(self, batch: GraphBatch) -> LossTerms:
        """Eq. 15: L_s + beta_r L_r + beta_g L_g."""
        graphs, copies = len(batch), 1 + self.settings.positives if self.settings.beta_g else 1
        mu, log_sigma = self.encode(batch)
        x, edge_logits, adjacency = self.generate(mu.repeat(copies, 1), log_sigma.repeat(copies, 1))
        vectors = self.classifier(x, adjacency).view(copies, graphs, -1)  # each graph's anchor, then its positives

        terms: LossTerms = {"supervision": self.risk(self.head(vectors[0]), batch)}
        if self.settings.beta_r:
            terms["regularisation"] = self.settings.beta_r * self.regularisation(mu, log_sigma, edge_logits[:graphs])
        if self.settings.beta_g:
            terms["generation"] = self.settings.beta_g * self.generation_loss(vectors, self.task.groups(batch.y))
        return terms

    def explain(self, batch: GraphBatch) -> dict[str, Tensor]:
        return {"generated": self.generate(*self.encode(batch))[2]}

    def encode(self, batch: GraphBatch) -> tuple[Tensor, Tensor]:
        """Eq. 8: mu and log sigma, each [graphs, width]."""
        mu = self.to_mu(self.mu_encoder.pooled(batch))
        if not self.training:  # inference draws nothing, so it needs no sigma
            return mu, torch.zeros_like(mu)
        return mu, self.to_log_sigma(self.sigma_encoder.pooled(batch)).clamp(*LOG_SIGMA_RANGE)

    def generate(self, mu: Tensor, log_sigma: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Eqs. 9 and 10: x_i = W_i z_i [graphs, N, width]; x_i . x_j and the adjacency, each [graphs, N, N]."""
        z = mu.expand(self.settings.nodes, -1, -1)
        if self.training and self.settings.variational:
            z = z + log_sigma.exp() * torch.randn(z.shape, device=z.device)
        x = (z @ self.projections).transpose(0, 1)
        edge_logits = x @ x.mT
        upper = self.choose_edges(edge_logits) * self.pairs
        return x, edge_logits, upper + upper.mT

    def choose_edges(self, logits: Tensor) -> Tensor:
        if not self.settings.variational:
            return logits.sigmoid()
        if self.training:  # straight-through Gumbel-sigmoid: 0 or 1 forward, the relaxed draw's gradient backward
            relaxed = with_logistic_noise(logits).sigmoid()
            return (relaxed > 0.5) + (relaxed - relaxed.detach())
        if self.settings.inference_edges == "threshold":
            return logits > 0
        expected_edges = (logits.sigmoid() * self.pairs).sum((1, 2)).round()
        ranks = logits.masked_fill(self.pairs == 0, -torch.inf).flatten(1).argsort(descending=True).argsort()
        return (ranks < expected_edges.unsqueeze(1)).view_as(logits)

    def regularisation(self, mu: Tensor, log_sigma: Tensor, edge_logits: Tensor) -> Tensor:
        """Eq. 13: KL(z || N(0, I)) + KL(edges || Bernoulli(epsilon))."""
        pairs = torch.ones_like(self.pairs).triu() if self.settings.kl_diagonal else self.pairs
        latent = gaussian_kl(mu, log_sigma).sum(1).mean()
        edges = (bernoulli_kl(edge_logits, self.settings.edge_prior) * pairs).sum((1, 2)).mean()
        return latent + edges if self.settings.kl == "sum" else latent / mu.shape[1] + edges / pairs.sum()

    def generation_loss(self, vectors: Tensor, y: Tensor) -> Tensor:
        """Eq. 14, from [1 + S, graphs, width]: draws of one graph should be alike, and unlike those of other labels."""
        if self.settings.contrast == "normalised":
            vectors = normalize(vectors, dim=2)
        anchors = vectors[0] / self.settings.temperature
        positive = (anchors * vectors[1:]).sum(2)  # [S, graphs]

        differs = y.unsqueeze(0) != y.unsqueeze(1)
        drawn = (torch.rand(differs.shape, device=y.device) + differs).topk(min(self.settings.negatives, len(y)))[1]
        similarity = (anchors @ vectors[0].T).masked_fill(~differs, torch.finfo(anchors.dtype).min)
        has_negative = differs.any(1)
        negative = similarity.gather(1, drawn).logsumexp(1).where(has_negative, 0)  # [graphs]

        if self.settings.contrast == "printed":
            return ((negative - positive.sum(0)) * has_negative).mean()
        return (softplus(negative - positive) * has_negative).mean()  # -log(e^p / (e^p + sum of e^n))
