"""What planning asks of anything that a study can list among its methods."""

from typing import Any, ClassVar

from graphshift.settings.base import Settings as BaseSettings
from graphshift.settings.search import SearchSpace
from graphshift.settings.shared import ModelSettings, TrainingSettings


class Learner:
    """`schema` below is the data set's `graphshift.graphs.schema.Schema`."""

    kind: ClassVar[str] = "method"
    name: ClassVar[str]  # what params.yaml calls it
    search_space: ClassVar[SearchSpace] = {}  # what tuning draws: own settings, `model.NAME` and `training.NAME`
    is_network: ClassVar[bool] = False  # only a network reads `model:` and `training:`
    reads_fingerprints: ClassVar[bool] = False
    step_cost: ClassVar[int] = 1  # roughly, in steps of ERM; for the order of runs and the time left
    fixed_network: ClassVar[dict[str, Any]] = {}  # the settings of `model:` that it ignores, and what it does instead

    class Settings(BaseSettings):
        pass

    @classmethod
    def network(cls, settings: Any, model: ModelSettings) -> ModelSettings:
        """The study's network, changed only by a method that is itself a kind of network."""
        return model

    @classmethod
    def objection(cls, settings: Any, schema: Any, training: TrainingSettings) -> str | None:
        """Why the method cannot work on this data under this budget. A study that asks for it is refused."""
        return None

    @classmethod
    def derived_features(cls, settings: Any) -> dict[str, dict[str, Any]]:
        """Features to compute once and append to the graphs' own: their names and settings."""
        return {}

    @classmethod
    def uses_oracle(cls, settings: Any, schema: Any) -> bool:
        """Whether training reads something that real data would not offer."""
        return False
