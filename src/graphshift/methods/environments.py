"""Where a method's environments come from, and what IRM, V-REx and Group DRO share besides: ERM's model."""

from typing import Any, ClassVar

import torch
from pydantic import Field
from torch import Tensor

from graphshift.errors import suggest
from graphshift.graphs.batch import GraphBatch
from graphshift.graphs.schema import Schema
from graphshift.graphs.segments import Segments
from graphshift.methods.base import Method, Setup
from graphshift.methods.erm import ERM
from graphshift.settings.shared import TrainingSettings

RANDOM = "random"
INFERRED = "inferred"  # a column that the pipeline derives from the training graphs


class ReadsEnvironments(Method):
    """The setting `environments` is the method's own way of making them, `inferred`, or a column of the data."""

    own_environments: ClassVar[str]

    @classmethod
    def count_environments(cls, name: str, own_count: int, schema: Schema) -> int:
        return own_count if name == cls.own_environments else len(schema.columns[name].values)

    @classmethod
    def derived_features(cls, settings: Any) -> dict[str, dict[str, Any]]:
        return {INFERRED: {}} if settings.environments == INFERRED else {}

    @classmethod
    def objection(cls, settings: Any, schema: Schema, training: TrainingSettings) -> str | None:
        if settings.environments not in (known := [cls.own_environments, INFERRED, *schema.columns]):
            hint = suggest(settings.environments, known)
            return f"`environments: {settings.environments}` names no column of this data set. {hint}"
        if training.batch_size < 2:
            return "a batch of one graph has no environments to compare. Raise `training.batch_size`."
        return None

    @classmethod
    def uses_oracle(cls, settings: Any, schema: Schema) -> bool:
        return settings.environments in schema.columns and schema.columns[settings.environments].oracle


class EnvironmentMethod(ReadsEnvironments, ERM):
    """ERM's network, for a loss that compares environments. It has the settings `environments` and `groups`."""

    own_environments = RANDOM

    class Settings(ERM.Settings):
        environments: str = RANDOM  # `random`, `inferred`, or the name of a column of the data
        groups: int = Field(2, ge=2)  # how many random environments are drawn

    random_group: Tensor
    training_number: Tensor

    def __init__(self, settings: Settings, setup: Setup) -> None:
        super().__init__(settings, setup)
        self.environment_count = self.count_environments(settings.environments, settings.groups, setup.schema)
        # Drawn once a run, from a generator of its own: the weights then start as ERM's do under the same seed.
        shuffled = torch.randperm(setup.graphs, generator=torch.Generator().manual_seed(setup.seed))
        self.register_buffer("random_group", shuffled % settings.groups, persistent=False)
        trained = setup.trained_values.get(settings.environments, range(self.environment_count))
        self.training_environment_count = len(trained)
        numbers = torch.searchsorted(torch.tensor(trained), torch.arange(self.environment_count))
        self.register_buffer("training_number", numbers, persistent=False)

    def environments(self, batch: GraphBatch) -> Segments:
        """The batch's graphs, grouped by environment. Some groups may be empty."""
        name = self.settings.environments
        return Segments(self.random_group[batch.ids] if name == RANDOM else batch.columns[name], self.environment_count)

    def training_environments(self, batch: GraphBatch) -> Segments:
        """The same for a training batch, numbered from 0 without the environments that only other parts have."""
        return Segments(self.training_number[self.environments(batch).index], self.training_environment_count)
