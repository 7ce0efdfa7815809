"""The contract of a source of graphs."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from graphshift.graphs.schema import Schema
from graphshift.graphs.store import Graph, GraphStore, write_store
from graphshift.keys.added_settings import keyed
from graphshift.settings.base import Settings as BaseSettings


@dataclass(frozen=True)
class Upstream:
    """One address, and the files that it yields.

    A zip is checked by its members, which stay the same when its owner packs it anew.
    """

    url: str
    files: Mapping[str, str]  # a path below GRAPHSHIFT_MIRROR, such as "mnist/x.gz", to its SHA-256
    zip_folder: str | None = None  # in a zip, the folder that stands for the first part of those paths
    convert: Callable[[Path], Path] | None = None  # from the download to the one file, if it has another format


class Source(ABC):
    kind: ClassVar[str] = "data source"
    name: ClassVar[str]
    upstream: ClassVar[tuple[Upstream, ...]] = ()
    smiles_upstream: ClassVar[tuple[Upstream, ...]] = ()  # further files, which only `smiles` needs

    class Settings(BaseSettings):
        pass

    def __init__(self, settings: Any) -> None:
        self.settings = settings

    @abstractmethod
    def schema(self) -> Schema: ...

    @abstractmethod
    def graphs(self, downloads: Path, scratch: Path) -> Iterator[Graph]:
        """Yield every graph, the same each time.

        `downloads` holds the checked upstream files, laid out as a mirror. `scratch` outlives a killed build and is
        removed after a finished one.
        """

    def build(self, downloads: Path, scratch: Path) -> tuple[Schema, Iterator[Graph]]:
        """What the store is written from. A source may complete its schema here, once it has seen its graphs."""
        return self.schema(), self.graphs(downloads, scratch)

    def write(self, folder: Path, downloads: Path, scratch: Path) -> GraphStore:
        """The store, and whatever the source keeps beside it."""
        return write_store(folder, *self.build(downloads, scratch))

    def smiles_in(self, store: GraphStore, downloads: Path) -> list[str]:
        """Of every graph of the source's own store."""
        return self.smiles(downloads)

    def smiles(self, downloads: Path) -> list[str]:
        """Of every graph, if the schema `has_smiles`."""
        raise NotImplementedError

    def fixed_split(self) -> str | None:
        """Why these graphs cannot be divided anew, if they were built around the source's own parts."""
        return None

    def input_files(self) -> list[Path]:
        """The user's own files that the graphs come from. The plan is made anew when one of them changes."""
        return []

    def identity(self) -> Any:
        """All that decides the graphs, as JSON and the same on every machine: so a file's content, not its path."""
        return keyed(self.settings)

    @staticmethod
    def missing_dependencies(settings: Any) -> list[str]:
        """A sentence for each optional package that a build lacks here, with its install command."""
        return []

    @classmethod
    def official_score(cls, y: np.ndarray, scores: np.ndarray) -> float | None:
        """The score by the benchmark's own evaluator, if it has one. `y` is [graphs], `scores` [graphs, outputs]."""
        return None
