"""The contract of something derived from a data set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

import numpy as np

from graphshift.graphs.store import GraphStore
from graphshift.settings.base import Settings as BaseSettings

Split = Mapping[str, np.ndarray]  # the graphs of each part


@dataclass(frozen=True)
class Computed:
    arrays: dict[str, np.ndarray]
    header: dict[str, Any]  # as JSON, in the arrays' file
    metrics: dict[str, float] = field(default_factory=dict)  # for the stage's record

    @classmethod
    def features(
        cls, level: Literal["node", "edge", "graph"], values: np.ndarray, categories: Sequence[int], **metrics: float
    ) -> "Computed":
        """`values` is [rows, columns], a row for each node, edge or graph of the store.

        A node's or edge's values join its features. A graph's one category becomes a column of the data set, under the
        derivation's name; a method may read it, and a network never does.
        """
        shape = {"rows": len(values), "columns": values.shape[1]}
        return cls({"values": values}, {"level": level, "categories": list(categories)}, shape | metrics)


class Derivation:
    name: ClassVar[str]
    reads_split: ClassVar[bool] = False  # then its key holds the split's, and new graphs cannot be given it
    reads_smiles: ClassVar[bool] = (
        False  # then it has `from_smiles` and perhaps `from_molecules`, in place of `compute`
    )

    class Settings(BaseSettings):
        pass

    @staticmethod
    def compute(settings: Any, store: GraphStore, split: Split) -> Computed:
        """`split` is empty unless `reads_split` is set."""
        raise NotImplementedError

    @staticmethod
    def from_smiles(smiles: Sequence[str]) -> Computed:
        """From the SMILES of every graph of the store."""
        raise NotImplementedError

    @staticmethod
    def from_molecules(molecules: Sequence[Any]) -> Computed:
        """The same from RDKit's molecules, for a delivered model."""
        raise NotImplementedError
