"""A random forest on Morgan count fingerprints. scikit-learn grows it; it is stored and run as plain arrays."""

import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from pydantic import Field

from graphshift.estimators.base import Model
from graphshift.files import damaged
from graphshift.graphs.graph_set import GraphSet
from graphshift.graphs.schema import Schema
from graphshift.scoring.labels import known_rows
from graphshift.scoring.metrics import METRICS
from graphshift.scoring.outputs import as_logits, mean_loss
from graphshift.settings.search import OneOf
from graphshift.settings.shared import ModelSettings, TrainingSettings
from graphshift.study.learner import Learner
from graphshift.tensor_files import Arrays, read_tensors, write_tensors
from graphshift.training.checkpoint import Progress

LEAF = -1


class Forest(Learner, Model):
    """A random forest on Morgan count fingerprints of radius 2. For molecules only."""

    name = "forest"
    reads_fingerprints = True
    search_space = {"min_leaf": OneOf(1, 2, 5), "feature_share": OneOf(0.01, 0.03, 0.1, 0.3)}

    class Settings(Learner.Settings):
        trees: int = Field(500, ge=1)
        min_leaf: int = Field(1, ge=1)
        feature_share: float = Field(0.03, gt=0, le=1)  # of the fingerprint's bits, tried at each split

    def __init__(self, settings: dict[str, Any], classes: int, seed: int, trees: Arrays) -> None:
        self.settings, self.classes, self.seed, self.trees = self.Settings(**settings), classes, seed, trees

    @classmethod
    def objection(cls, settings: Any, schema: Schema, training: TrainingSettings) -> str | None:
        if not (schema.molecules or schema.has_smiles):
            return "it needs fingerprints, which only a data set of molecules has."
        return None

    @classmethod
    def untrained(
        cls, method: str, settings: dict[str, Any], model: ModelSettings, graphs: GraphSet, seed: int
    ) -> Self:
        return cls(settings, len(graphs.schema.classes), seed, {})

    def fit(
        self,
        train: GraphSet,
        val: GraphSet | None,
        training: TrainingSettings,
        checkpoint: Path,
        on_epoch: Callable[[Progress], None] = lambda progress: None,
        id_val: GraphSet | None = None,
    ) -> Progress:
        started = time.perf_counter()
        fingerprints, y = train.note("fingerprint"), train.labels
        if y.ndim == 1:
            self.trees = self.flattened(self.grow(fingerprints, y))
        else:  # a forest for each end point, on the molecules that have a value for it
            forests = [self.grow(fingerprints[rows], y[rows, at]) for at, rows in known_rows(y)]
            self.trees = self.flattened(*forests)
            self.trees["roots"] = self.trees["roots"].reshape(len(forests), -1)
        line = {"epoch": 1, "steps": self.settings.trees, "train_seconds": time.perf_counter() - started}
        if val is not None:
            outputs, metric = self.predict(val), METRICS[val.schema.metric]
            line |= {"val": metric.compute(val.labels, outputs), "val_loss": mean_loss(val.labels, outputs)}
        return Progress([line], best_epoch=1)

    def grow(self, fingerprints: np.ndarray, y: np.ndarray) -> Any:
        from scipy.sparse import csc_array
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        return (RandomForestClassifier if self.classes else RandomForestRegressor)(
            n_estimators=self.settings.trees,
            min_samples_leaf=self.settings.min_leaf,
            max_features=self.settings.feature_share,
            random_state=self.seed,
            n_jobs=torch.get_num_threads(),
        ).fit(
            csc_array(fingerprints, dtype=np.float32), y
        )  # the same trees as from a dense matrix, three times as fast

    def flattened(self, *forests: Any) -> Arrays:
        """All trees end to end. Node i goes to `children[i, x[feature[i]] > threshold[i]]`, unless it is a leaf."""
        trees = [estimator.tree_ for forest in forests for estimator in forest.estimators_]
        sizes = np.array([tree.node_count for tree in trees])
        roots = np.cumsum(sizes) - sizes
        children = np.vstack([np.column_stack([tree.children_left, tree.children_right]) for tree in trees])
        values = np.zeros((sizes.sum(), self.classes or 1), np.float32 if self.classes else np.float64)
        values[:, forests[0].classes_ if self.classes else [0]] = np.vstack([tree.value[:, 0] for tree in trees])
        return {
            "roots": roots,
            "children": np.where(children == LEAF, LEAF, children + roots.repeat(sizes)[:, None]).astype(np.int32),
            "feature": np.concatenate([tree.feature for tree in trees]).clip(0).astype(np.uint16),
            "threshold": np.concatenate([tree.threshold for tree in trees]).clip(0).astype(np.uint8),  # x is whole
            "values": values,
        }

    def predict(self, graphs: GraphSet) -> np.ndarray:
        fingerprints = graphs.note("fingerprint")
        return np.hstack([self._outputs(fingerprints, roots) for roots in np.atleast_2d(self.trees["roots"])])

    def _outputs(self, fingerprints: np.ndarray, roots: np.ndarray) -> np.ndarray:
        means = _compiled_descent()(fingerprints, **self.trees | {"roots": roots})
        if not self.classes:
            return means
        half_a_vote = 0.5 / self.settings.trees  # for each class, so that a unanimous forest has finite logits
        return as_logits(np.log(means + half_a_vote))

    def parameter_count(self) -> int:
        return len(self.trees["values"])

    def save(self, path: Path, weights: Arrays | None = None) -> None:
        header = {"settings": self.settings.model_dump(), "classes": self.classes, "seed": self.seed}
        write_tensors(path, self.trees, header)

    @classmethod
    def load(cls, path: Path, device: torch.device) -> Self:
        trees, header = read_tensors(path)
        if set(trees) != {"roots", "children", "feature", "threshold", "values"}:
            raise damaged(path, "it holds no forest")
        return cls(header["settings"], header["classes"], header["seed"], trees)


@cache
def _compiled_descent() -> Callable[..., np.ndarray]:
    import numba  # only here, because planning imports every method

    return numba.njit(_mean_of_leaves, boundscheck=True)


def _mean_of_leaves(
    x: np.ndarray,
    roots: np.ndarray,
    children: np.ndarray,
    feature: np.ndarray,
    threshold: np.ndarray,
    values: np.ndarray,
) -> np.ndarray:
    means = np.zeros((len(x), values.shape[1]))
    for root in roots:
        for row in range(len(x)):
            node = root
            while children[node, 0] > node:  # a child always follows its parent
                node = children[node, 1 if x[row, feature[node]] > threshold[node] else 0]
            for output in range(values.shape[1]):
                means[row, output] += values[node, output] / len(roots)
    return means
