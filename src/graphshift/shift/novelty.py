"""How far a graph lies from the training set: 0 for one of its own, and towards 1 for one unlike them all."""

from collections.abc import Sequence

import numpy as np

from graphshift.graphs.store import Graph
from graphshift.shift.descriptors import describe
from graphshift.shift.similarity import Fingerprints
from graphshift.tensor_files import Arrays


class MoleculeNovelty:
    """1 minus the Tanimoto similarity of the nearest training molecule, on the bits of their Morgan fingerprints."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.known = Fingerprints(np.unpackbits(arrays["bits"], axis=1))

    @classmethod
    def of(cls, graphs: Sequence[Graph]) -> "MoleculeNovelty":
        return cls({"bits": np.unique(_bits(graphs), axis=0)})

    def score(self, graphs: Sequence[Graph]) -> np.ndarray:
        return 1 - np.array([self.known.similarity(graph.notes["fingerprint"] > 0).max() for graph in graphs])


class ShapeNovelty:
    """d / (d + spacing), for the distance d to the nearest training graph in standardised descriptors of shape.

    `spacing` is the median distance between a training shape and its nearest other, so an ordinary new graph gets 0.5.
    """

    def __init__(self, arrays: Arrays) -> None:
        # SciPy's tree can overflow the stack while denormal numbers are flushed to zero, as they are in every job.
        from sklearn.neighbors import KDTree

        self.arrays = arrays
        self.known = KDTree(shapes := arrays["shapes"] / arrays["scale"])
        self.spacing = np.median(self.known.query(shapes, k=2)[0][:, 1]) if len(shapes) > 1 else 1.0

    @classmethod
    def of(cls, graphs: Sequence[Graph]) -> "ShapeNovelty":
        shapes = _shapes(graphs)
        scale = shapes.std(axis=0)
        return cls({"shapes": np.unique(shapes, axis=0), "scale": np.where(scale > 1e-6, scale, 1)})

    def score(self, graphs: Sequence[Graph]) -> np.ndarray:
        distance = self.known.query(_shapes(graphs) / self.arrays["scale"])[0][:, 0]
        return distance / (distance + self.spacing)


def novelty_class(molecules: bool) -> type[MoleculeNovelty | ShapeNovelty]:
    return MoleculeNovelty if molecules else ShapeNovelty


def _bits(graphs: Sequence[Graph]) -> np.ndarray:
    return np.array([np.packbits(graph.notes["fingerprint"] > 0) for graph in graphs])


def _shapes(graphs: Sequence[Graph]) -> np.ndarray:
    return describe(list(graphs)).round(9)  # the last digits depend on the order of a sum, and so of the nodes
