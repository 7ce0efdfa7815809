"""The contract of a method: typed settings, a search space, a model, and a loss that returns named terms."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from torch import Tensor, nn

from graphshift.graphs.batch import GraphBatch
from graphshift.graphs.schema import Schema
from graphshift.methods.clock import Clock
from graphshift.methods.terms import LossTerms
from graphshift.nn.blocks import mlp
from graphshift.nn.encoder import Encoder, encoder_for
from graphshift.nn.task import TargetScale, Task, task_for
from graphshift.settings.search import LogUniform, OneOf, SearchSpace
from graphshift.settings.shared import ModelSettings
from graphshift.study.learner import Learner


@dataclass(frozen=True)
class Setup:
    """What a method is built from: the study's network, and the shape of the data."""

    model: ModelSettings
    schema: Schema
    node_width: int
    edge_width: int
    graphs: int  # in the store: `batch.ids` lie below this
    seed: int
    target_scale: TargetScale | None = None  # of a regression
    known_share: float = 1.0  # of the training targets, where there are several end points with gaps
    trained_values: dict[str, list[int]] = field(
        default_factory=dict
    )  # of each column, those that training graphs have
    clock: Clock = field(default_factory=Clock, compare=False)

    def task(self) -> Task:
        return task_for(self.schema, self.target_scale, self.known_share)

    def encoder(self, **changes: Any) -> Encoder:
        """The study's network, perhaps with some of its settings changed."""
        return encoder_for(self.model.model_copy(update=changes), self.node_width, self.edge_width, self.schema)

    def on_embeddings(self) -> "Setup":
        """For a network that reads another's node embeddings."""
        return replace(self, node_width=self.model.width, schema=self.schema.model_copy(update={"vocabulary": 0}))

    def head(self, width: int | None = None) -> nn.Module:
        """From a graph's vector to its logits."""
        width = width or self.model.width
        return mlp(width, 2 * width, self.task().outputs)


class Method(Learner, nn.Module, ABC):
    """Whatever a method must remember across steps is a parameter or a buffer, and so survives a resume."""

    is_network = True
    keeps_edges: ClassVar[bool] = True  # the graph that it classifies has only edges of the input
    wraps_layers: ClassVar[bool] = False  # so it cannot run on a backbone that is a whole network
    search_space: ClassVar[SearchSpace] = {
        "training.lr": LogUniform(2e-4, 5e-3),
        "model.dropout": OneOf(0.0, 0.1, 0.3),
    }

    def __init__(self, settings: Any, setup: Setup) -> None:
        super().__init__()
        self.settings, self.task = settings, setup.task()

    @abstractmethod
    def forward(self, batch: GraphBatch) -> Tensor:
        """Logits, [graphs, outputs]. In eval mode they depend on each graph alone."""

    @abstractmethod
    def loss(self, batch: GraphBatch) -> LossTerms: ...

    def risk(self, logits: Tensor, batch: GraphBatch) -> Tensor:
        return self.task.loss(logits, batch.y).mean()

    def start_epoch(self, epoch: int) -> None:
        """Follow a schedule. Epochs count from 1."""

    def is_warm(self) -> bool:
        """Whether the present epoch may be chosen as the best."""
        return True

    def trained_parameters(self) -> Iterator[nn.Parameter]:
        """What the loop's optimiser updates."""
        return self.parameters()

    def explain(self, batch: GraphBatch) -> dict[str, Tensor]:
        """What the prediction rests on: `edge_scores` [edges], or `generated` graphs [graphs, N, N]."""
        return {}
