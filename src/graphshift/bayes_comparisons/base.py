"""The contract of a comparison."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd
from matplotlib.figure import Figure

from graphshift.datasets.base import Upstream
from graphshift.settings.base import Settings as BaseSettings

Tables = dict[str, pd.DataFrame]  # each becomes NAME.csv


class Comparison(ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    upstream: ClassVar[tuple[Upstream, ...]] = ()

    class Settings(BaseSettings):
        pass

    def __init__(self, **changes: Any) -> None:
        self.settings = self.Settings(**changes)

    @abstractmethod
    def caption(self) -> str:
        """What the figure shows, and how it was measured."""

    @abstractmethod
    def measure(self, downloads: Path) -> Tables:
        """`downloads` holds the checked upstream files."""

    @abstractmethod
    def summarise(self, tables: Tables) -> dict[str, float]: ...

    @abstractmethod
    def draw(self, tables: Tables) -> Figure: ...
