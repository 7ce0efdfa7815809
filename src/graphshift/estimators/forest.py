"""A random forest on Morgan count fingerprints. scikit-learn grows it; it is stored and run as plain arrays."""

from typing import Any

import numpy as np
import torch
from pydantic import Field

from graphshift.estimators.one_shot import OneShot, further_features
from graphshift.estimators.trees import linked, mean_of_leaves
from graphshift.graphs.graph_set import GraphSet
from graphshift.scoring.labels import known_rows
from graphshift.scoring.outputs import as_logits
from graphshift.settings.search import OneOf
from graphshift.tensor_files import Arrays


class Forest(OneShot):
    """A random forest on Morgan count fingerprints of radius 2. For molecules only."""

    name = "forest"
    telltale = "roots"
    step_cost = 3
    reads_fingerprints = True
    search_space = {"min_leaf": OneOf(1, 2, 5), "feature_share": OneOf(0.01, 0.03, 0.1, 0.3)}

    class Settings(OneShot.Settings):
        trees: int = Field(500, ge=1)  # how many are averaged
        min_leaf: int = Field(1, ge=1)  # the fewest molecules in a leaf
        feature_share: float = Field(0.03, gt=0, le=1)  # the share of the fingerprint's bins that each split tries

    def learn(self, train: GraphSet) -> Arrays:
        fingerprints, y = _bytes_of(train), train.labels
        if y.ndim == 1:
            return self.flattened(self.grow(fingerprints, y))
        # A forest for each end point, on the molecules that have a value for it.
        trees = self.flattened(*(self.grow(fingerprints[rows], y[rows, at]) for at, rows in known_rows(y)))
        return trees | {"roots": trees["roots"].reshape(y.shape[1], -1)}

    def grow(self, fingerprints: np.ndarray, y: np.ndarray) -> Any:
        from scipy.sparse import csc_array
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        forest = (RandomForestClassifier if self.classes else RandomForestRegressor)(
            n_estimators=self.settings.trees,
            min_samples_leaf=self.settings.min_leaf,
            max_features=self.settings.feature_share,
            random_state=self.seed,
            n_jobs=torch.get_num_threads(),
        )
        return forest.fit(csc_array(fingerprints, dtype=np.float32), y)  # three times as fast as a dense matrix

    def flattened(self, *forests: Any) -> Arrays:
        trees = [estimator.tree_ for forest in forests for estimator in forest.estimators_]
        nodes = sum(tree.node_count for tree in trees)
        values = np.zeros((nodes, self.classes or 1), np.float32 if self.classes else np.float64)
        values[:, forests[0].classes_ if self.classes else [0]] = np.vstack([tree.value[:, 0] for tree in trees])
        return {
            **linked([np.column_stack([tree.children_left, tree.children_right]) for tree in trees]),
            "feature": np.concatenate([tree.feature for tree in trees]).clip(0).astype(np.uint16),
            "threshold": np.concatenate([tree.threshold for tree in trees]).clip(0).astype(np.uint8),  # x is whole
            "values": values,
        }

    def predict(self, graphs: GraphSet) -> np.ndarray:
        means = mean_of_leaves(_bytes_of(graphs), self.arrays)
        half_a_vote = 0.5 / self.settings.trees  # for each class, so that a unanimous forest has finite logits
        return np.hstack([as_logits(np.log(each + half_a_vote)) if self.classes else each for each in means])

    def parameter_count(self) -> int:
        return len(self.arrays["values"])


def _bytes_of(graphs: GraphSet) -> np.ndarray:
    """The fingerprint, and any further features in steps of a 32nd of their deviation."""
    further = (128 + 32 * further_features(graphs)).clip(0, 255).astype(np.uint8)
    return np.hstack([graphs.note("fingerprint"), further])
