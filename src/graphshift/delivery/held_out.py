"""A method's stored predictions for graphs that it did not train on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from graphshift.scoring.labels import is_known
from graphshift.tensor_files import Arrays


@dataclass(frozen=True)
class HeldOut:
    part: str  # val, folds or test
    ids: np.ndarray
    y: np.ndarray
    outputs: list[np.ndarray]  # of each seed, [graphs, outputs]
    spreads: list[np.ndarray]  # the same, or none at all

    @classmethod
    def of(cls, stored: Sequence[Arrays], part: str) -> "HeldOut":
        """`stored` holds each seed's file."""
        spreads = [each[f"{part}.spread"] for each in stored if f"{part}.spread" in each]
        return cls(
            part, stored[0][f"{part}.ids"], stored[0][f"{part}.y"], [each[f"{part}.logits"] for each in stored], spreads
        )

    def end_point(self, at: int) -> "HeldOut":
        """On the graphs that have a value for it."""
        if self.y.ndim == 1:
            return self
        rows = is_known(self.y[:, at])
        outputs, spreads = ([each[rows, at, None] for each in seeds] for seeds in (self.outputs, self.spreads))
        return HeldOut(self.part, self.ids[rows], self.y[rows, at], outputs, spreads)
