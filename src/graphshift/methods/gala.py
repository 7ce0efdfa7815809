from dataclasses import replace
from typing import Any, Literal

import torch
from pydantic import Field
from torch import Tensor
from torch.nn.functional import normalize

from graphshift.graphs.batch import GraphBatch
from graphshift.graphs.schema import Schema
from graphshift.methods.base import LossTerms, Method, Setup
from graphshift.methods.erm import ERM
from graphshift.nn.codebook import Codebook
from graphshift.nn.contrast import are_equal, contrast
from graphshift.nn.edge_scorer import EdgeScorer
from graphshift.nn.kmeans import kmeans
from graphshift.settings.search import LogUniform, OneOf
from graphshift.settings.shared import TrainingSettings

CENTRE_DECAY = 0.99


class GALA(Method):
    """Graph invariant learning assistant (Chen et al., 2023): an ERM model, trained first, groups graphs by shortcut.

    Then CIGA's model learns with soft weights on all edges: L = R + penalty * contrast. A graph's positives have its
    label and another group, and its negatives another label and its group. In R, a graph that the assistant gets wrong
    counts 1 + `copies` times. https://arxiv.org/abs/2310.19035
    """

    name = "gala"
    step_cost = 3
    search_space = {**Method.search_space, "penalty": LogUniform(0.5, 128), "copies": OneOf(0, 1, 2, 3, 4)}

    class Settings(Method.Settings):
        penalty: float = Field(1.0, ge=0)  # the weight of the contrast
        copies: int = Field(1, ge=0)  # extra weight for each graph that the assistant gets wrong
        assistant_epochs: int = Field(5, ge=1)  # the first of `training.epochs`, which train the assistant
        group_by: Literal["cluster", "prediction"] = "cluster"  # the assistant's vector, or the class that it predicts
        clusters: int = Field(3, ge=2)  # how many groups its vectors form
        selector_layers: int = Field(2, ge=1)  # of the network that weighs the edges

    def __init__(self, settings: Settings, setup: Setup) -> None:
        super().__init__(settings, setup)
        self.assistant, self.trains_assistant = ERM(ERM.Settings(), setup), False
        self.centres = Codebook(settings.clusters, setup.model.width, CENTRE_DECAY)
        self.selector, self.scorer = setup.encoder(layers=settings.selector_layers), EdgeScorer(setup.model.width)
        self.encoder, self.head = setup.on_embeddings().encoder(), setup.head()

    def forward(self, batch: GraphBatch) -> Tensor:
        return self.head(self.embed(batch))

    def embed(self, batch: GraphBatch) -> Tensor:
        """[graphs, width]"""
        h = self.selector(batch)
        return self.encoder.pooled(replace(batch, x=h).with_edges_scaled(self.scorer(h, batch.edges).sigmoid()))

    def loss(self, batch: GraphBatch) -> LossTerms:
        if self.trains_assistant:
            return {"assistant_risk": self.risk(self.assistant(batch), batch)}
        (predicted, groups), labels, z = self.consult(batch), batch.y, self.embed(batch)
        counts = 1 + self.settings.copies * (predicted != labels)
        risk = (counts * self.task.loss(self.head(z), batch.y)).sum() / counts.sum()
        return {"risk": risk, "contrast": self.settings.penalty * contrast_across_groups(z, labels, groups)}

    @torch.no_grad()
    def consult(self, batch: GraphBatch) -> tuple[Tensor, Tensor]:
        """The assistant's prediction for each graph, and its group. Clusters are by k-means, a batch at a time."""
        z = self.assistant.eval().encoder.pooled(batch)
        logits, unit = self.assistant.head(z), normalize(z, dim=1)
        predicted = (logits[:, 0] > 0).long() if self.task.outputs == 1 else logits.argmax(1)
        if self.settings.group_by == "prediction":
            return predicted, predicted
        members = self.centres.nearest(unit) if self.centres.counts.any() else kmeans(unit, self.settings.clusters)
        self.centres.follow(unit, members)
        return predicted, members.index

    def start_epoch(self, epoch: int) -> None:
        self.trains_assistant = epoch <= self.settings.assistant_epochs

    def is_warm(self) -> bool:
        return not self.trains_assistant

    def explain(self, batch: GraphBatch) -> dict[str, Tensor]:
        return {"edge_scores": self.scorer(self.selector(batch), batch.edges)}

    @classmethod
    def objection(cls, settings: Any, schema: Schema, training: TrainingSettings) -> str | None:
        if not schema.classes or schema.endpoints:
            return "it contrasts graphs by their one class, which a regression or several end points do not give."
        if settings.assistant_epochs >= training.epochs:
            return (
                f"its assistant would take all {training.epochs} epochs. Lower GALA's `assistant_epochs`, or raise "
                "`training.epochs`."
            )
        return None


def contrast_across_groups(z: Tensor, labels: Tensor, groups: Tensor) -> Tensor:
    same_label, same_group = are_equal(labels), are_equal(groups)
    return contrast(z, same_label & ~same_group, same_group & ~same_label, temperature=1.0)
