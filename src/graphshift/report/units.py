"""How a quantity is written."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from graphshift.scoring.metrics import METRICS
from graphshift.scoring.statistics import Estimate, Interval

FRACTIONS = tuple(name for name, metric in METRICS.items() if metric.higher_is_better)
NOTHING = "\N{EN DASH}"


@dataclass(frozen=True)
class Unit:
    title: str
    factor: float = 1
    decimals: int = 2

    @staticmethod
    def of(metric: str) -> "Unit":
        title = METRICS[metric].title
        return Unit(f"{title}, %", 100) if metric in FRACTIONS else Unit(title, decimals=4)

    def number(self, value: float, signed: bool = False) -> str:
        return f"{self.factor * value:{'+' if signed else ''}z.{self.decimals}f}"

    def interval(self, interval: Interval | None, signed: bool = False) -> str:
        return f"[{', '.join(self.number(end, signed) for end in interval)}]" if interval else NOTHING

    def spread(self, estimate: Estimate | None) -> str:
        if estimate is None:
            return NOTHING
        return self.number(estimate.mean) + ("" if estimate.sd is None else f" ± {self.number(estimate.sd)}")

    def counted(self, estimate: Estimate | None, planned: int) -> str:
        """With n, wherever it is less than the planned number of seeds or too small for a spread."""
        n = estimate.n if estimate else 0
        return self.spread(estimate) + (f" (n={n})" if n < max(planned, 2) else "")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def setting(value: Any) -> str:
    """As params.yaml could give it."""
    if isinstance(value, float):
        return f"{value:.4g}"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def listed_settings(settings: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}={setting(value)}" for key, value in settings.items())
