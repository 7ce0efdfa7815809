"""Gradient-boosted trees (Friedman, 2001). scikit-learn grows them; they are stored and run as plain arrays."""

from typing import Any

import numpy as np
from pydantic import Field

from graphshift.estimators.least_squares import LeastSquares, descriptor_scale, scaled_descriptors
from graphshift.estimators.one_shot import further_features
from graphshift.estimators.trees import LEAF, linked, mean_of_leaves
from graphshift.graphs.graph_set import GraphSet
from graphshift.scoring.labels import known_rows
from graphshift.settings.search import OneOf
from graphshift.tensor_files import Arrays

COMMON_SHARE = 0.01  # of the training molecules, which a bin of the fingerprint must be set in


class Boosting(LeastSquares):
    """Boosted trees on RDKit's descriptors and the common bins of the Morgan fingerprint. For molecules only."""

    name = "boosting"
    telltale = "bins"
    step_cost = 2
    search_space = {"rate": OneOf(0.02, 0.05, 0.1), "leaves": OneOf(7, 15, 31), "min_leaf": OneOf(5, 10, 20)}

    class Settings(LeastSquares.Settings):
        trees: int = Field(300, ge=1)  # how many are added up
        rate: float = Field(0.05, gt=0, le=1)  # the weight of each
        leaves: int = Field(15, ge=2)  # the most that a tree has
        min_leaf: int = Field(10, ge=1)  # the fewest molecules in a leaf
        feature_share: float = Field(0.3, gt=0, le=1)  # the share of the features that each split tries

    def learn(self, train: GraphSet) -> Arrays:
        y, arrays = self.targets(train)
        arrays |= descriptor_scale(train) | {"bins": np.flatnonzero((train.note("ecfp") > 0).mean(0) >= COMMON_SHARE)}
        x = inputs_of(train, arrays)
        grown = [self.grow(x[rows], y[rows, at]) for at, rows in known_rows(y)]
        # Each output's starting value is the mean of its standardised target, which is 0.
        trees = [predictor.nodes for each in grown for (predictor,) in each._predictors]
        pairs = [np.column_stack([tree["left"], tree["right"]]).astype(np.int64) for tree in trees]
        arrays |= linked(
            [np.where(tree["is_leaf"][:, None], LEAF, pair) for tree, pair in zip(trees, pairs, strict=True)]
        )
        nodes = np.concatenate(trees)
        return arrays | {
            "roots": arrays["roots"].reshape(len(grown), -1),
            "feature": nodes["feature_idx"].astype(np.uint16),
            "threshold": nodes["num_threshold"].copy(),
            "values": nodes["value"][:, None] * self.settings.trees,  # so that their mean is their sum
        }

    def grow(self, x: np.ndarray, y: np.ndarray) -> Any:
        from sklearn.ensemble import HistGradientBoostingRegressor

        return HistGradientBoostingRegressor(
            max_iter=self.settings.trees,
            learning_rate=self.settings.rate,
            max_leaf_nodes=self.settings.leaves,
            min_samples_leaf=self.settings.min_leaf,
            max_features=self.settings.feature_share,
            max_bins=63,
            early_stopping=False,
            random_state=self.seed,
        ).fit(x, y)

    def predict(self, graphs: GraphSet) -> np.ndarray:
        return self.outputs(np.hstack(mean_of_leaves(inputs_of(graphs, self.arrays), self.arrays)))

    def parameter_count(self) -> int:
        return len(self.arrays["values"])


def inputs_of(graphs: GraphSet, arrays: Arrays) -> np.ndarray:
    counts = graphs.note("ecfp")[:, arrays["bins"]]
    return np.hstack([scaled_descriptors(graphs, arrays), counts, further_features(graphs)], dtype=np.float32)
