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

    model: ModelSettings  # the study's `model:`
    schema: Schema  # what the data's numbers mean, such as `classes` and `directed`
    node_width: int  # the features of a node
    edge_width: int  # the features of an edge, or 0
    graphs: int  # how many the store has; `batch.ids` lie below this
    seed: int  # the run's
    target_scale: TargetScale | None = None  # where a regression's training targets lie
    known_share: float = 1.0  # the known share of the training targets, where there are several end points with gaps
    # Of each column's values, those that training graphs have.
    trained_values: dict[str, list[int]] = field(default_factory=dict)
    clock: Clock = field(default_factory=Clock, compare=False)  # has `epochs_done` and `share_done`

    def task(self) -> Task:
        """It has `outputs`, `loss(logits, y)` for each graph, and `groups(y)`. A method keeps it as `self.task`."""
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
        hidden = [2 * width] if self.model.head == "mlp" else []
        return mlp(width, *hidden, self.task().outputs)


class Method(Learner, nn.Module, ABC):
    """A network and its loss. What it remembers across steps must be a parameter or a buffer, to survive a resume."""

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
    def loss(self, batch: GraphBatch) -> LossTerms:
        """Named and already weighted terms. The loop minimises their sum, and logs each."""

    def risk(self, logits: Tensor, batch: GraphBatch) -> Tensor:
        """The mean loss of the batch's graphs, for any kind of target."""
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
