"""Search spaces. A key is a method's own setting, or `model.NAME` or `training.NAME`."""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class LogUniform:
    """`LogUniform(low, high)` in a search space draws a number whose logarithm is uniform between those of the two."""

    low: float
    high: float

    def at(self, quantile: float) -> float:
        # Three digits read well, and hide the last bit of a power, which differs between machines.
        return float(f"{self.low * (self.high / self.low) ** quantile:.3g}")


class OneOf:
    """In a search space, it draws each of its values equally often."""

    def __init__(self, *values: Any) -> None:
        self.values = values

    def at(self, quantile: float) -> Any:
        return self.values[int(quantile * len(self.values))]


SearchSpace = Mapping[str, LogUniform | OneOf]


def draw_trial(space: SearchSpace, seed: int, trial: int) -> dict[str, Any]:
    """Each value depends on its name, the seed and the trial alone.

    So a larger budget keeps the earlier trials, and all methods try the same learning rates.
    """
    return {name: values.at(random.Random(f"{seed}/{trial}/{name}").random()) for name, values in space.items()}
