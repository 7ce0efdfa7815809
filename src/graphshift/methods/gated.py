"""What GREA and iMoLD share: a second network gates the nodes' embeddings, and the two take turns to learn."""

from abc import abstractmethod
from typing import Any

from pydantic import Field
from torch import Tensor, nn

from graphshift.graphs.batch import GraphBatch
from graphshift.graphs.schema import Schema
from graphshift.methods.base import LossTerms, Method, Setup
from graphshift.nn.blocks import frozen_weights, mlp
from graphshift.settings.shared import TrainingSettings


class GatedMethod(Method):
    step_cost = 2

    class Settings(Method.Settings):
        selector_layers: int = Field(2, ge=1)  # of the network that sets the gates
        cycle: int = Field(4, ge=2)  # the gates learn in the first of each this many epochs, and all else in the others

    def __init__(self, settings: Settings, setup: Setup, gates: int) -> None:
        """`gates` is their number for each node."""
        super().__init__(settings, setup)
        self.encoder, self.head = setup.encoder(), setup.head()
        self.selector = setup.encoder(layers=settings.selector_layers)
        self.scorer = mlp(setup.model.width, 2 * setup.model.width, gates, batch_norm=True)
        self.resting: list[nn.Module] = []
        self.is_first_epoch = False

    @abstractmethod
    def terms(self, batch: GraphBatch) -> LossTerms: ...

    def loss(self, batch: GraphBatch) -> LossTerms:
        with frozen_weights(*self.resting):
            return self.terms(batch)

    def start_epoch(self, epoch: int) -> None:
        gating: list[nn.Module] = [self.selector, self.scorer]
        is_their_turn = epoch % self.settings.cycle == 1
        self.resting = [each for each in self.children() if each not in gating] if is_their_turn else gating
        self.is_first_epoch = epoch == 1

    def is_warm(self) -> bool:
        return not self.is_first_epoch

    def gates(self, batch: GraphBatch) -> Tensor:
        """Between 0 and 1, [nodes, gates]."""
        return self.scorer(self.selector(batch)).sigmoid()

    def size_gap(self, gates: Tensor, batch: GraphBatch) -> Tensor:
        """mean_i |graph i's mean gate - ratio|"""
        return (batch.nodes.mean(gates.mean(1)) - self.settings.ratio).abs().mean()

    def explain(self, batch: GraphBatch) -> dict[str, Tensor]:
        return {"edge_scores": batch.edges.product_of_ends(self.gates(batch).mean(1))}

    @classmethod
    def objection(cls, settings: Any, schema: Schema, training: TrainingSettings) -> str | None:
        return "its first epoch trains only the gates. Raise `training.epochs`." if training.epochs == 1 else None
