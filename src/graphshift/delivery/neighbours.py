"""A model's training molecules with their measured values, to show beside a new molecule."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from graphshift.graphs.store import GraphStore
from graphshift.scoring.labels import is_known
from graphshift.shift.similarity import Fingerprints
from graphshift.tensor_files import read_tensors, write_tensors

TRAINING = "training.safetensors"


@dataclass(frozen=True)
class Neighbour:
    smiles: str
    line: int
    y: int | float
    similarity: float


def write_training(folder: Path, store: GraphStore, smiles: Sequence[str]) -> None:
    bits, text = (
        np.packbits(store["graph.fingerprint"] > 0, axis=1),
        np.frombuffer("\n".join(smiles).encode(), np.uint8),
    )
    write_tensors(folder / TRAINING, {"bits": bits, "smiles": text, "line": store["graph.line"], "y": store["y"]})


class Neighbours:
    def __init__(self, folder: Path) -> None:
        self._arrays, _ = read_tensors(folder / TRAINING)
        self._smiles = self._arrays["smiles"].tobytes().decode().split("\n")
        self._known = Fingerprints(np.unpackbits(self._arrays["bits"], axis=1))

    def nearest(self, fingerprint: np.ndarray, end_point: int, count: int) -> list[Neighbour]:
        """By Tanimoto similarity, of those that have a value for the end point."""
        y = self._arrays["y"].reshape(len(self._smiles), -1)[:, end_point]
        similarity, measured = self._known.similarity(fingerprint > 0), np.flatnonzero(is_known(y))
        return [
            Neighbour(self._smiles[at], int(self._arrays["line"][at]), y[at].item(), float(similarity[at]))
            for at in measured[np.argsort(-similarity[measured], kind="stable")[:count]]
        ]
