"""What the Gaussian process and the boosted trees share: their descriptors, and classes as numbers to regress on."""

from typing import Any

import numpy as np

from graphshift.estimators.one_shot import OneShot
from graphshift.graphs.graph_set import GraphSet
from graphshift.scoring.labels import is_known
from graphshift.scoring.outputs import as_logits
from graphshift.tensor_files import Arrays

CLIP = 6  # standard deviations
SOFTNESS = 0.05  # how far within 0 and 1 a score begins to bend, to stay a probability


class LeastSquares(OneShot):
    @classmethod
    def derived_features(cls, settings: Any) -> dict[str, dict[str, Any]]:
        return {"descriptors": {}}

    def targets(self, train: GraphSet) -> tuple[np.ndarray, Arrays]:
        """Standardised, with NaN for a gap: [graphs, outputs]. And the arrays that undo that."""
        y = train.labels
        numbers = np.where(is_known(y), y, np.nan).reshape(len(y), -1)
        values = np.eye(self.classes)[y] if self.classes > 2 else numbers
        mean, sd = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
        sd = np.where(sd > 0, sd, 1)
        return (values - mean) / sd, {"target.mean": mean, "target.sd": sd}

    def outputs(self, standard: np.ndarray) -> np.ndarray:
        """Estimates, or the logits of probabilities that equal the scores wherever those lie well within 0 and 1."""
        scores = standard * self.arrays["target.sd"] + self.arrays["target.mean"]
        if self.classes > 2:
            return as_logits(_log_softplus(scores))
        return _log_softplus(scores) - _log_softplus(1 - scores) if self.classes else scores


def _log_softplus(scores: np.ndarray) -> np.ndarray:
    return np.log(np.logaddexp(0, np.maximum(scores / SOFTNESS, -500)))


def descriptor_scale(train: GraphSet) -> Arrays:
    """Of the descriptors that vary among the training molecules."""
    values = np.ma.masked_invalid(_compressed(train.note("descriptors")))
    kept = np.flatnonzero(np.ma.filled(values.std(0), 0) > 1e-6)
    return {"scale.kept": kept, "scale.mean": values.mean(0).data[kept], "scale.sd": values.std(0).data[kept]}


def scaled_descriptors(graphs: GraphSet, scale: Arrays) -> np.ndarray:
    """[graphs, kept descriptors]; a failure counts as the mean."""
    values = (_compressed(graphs.note("descriptors")[:, scale["scale.kept"]]) - scale["scale.mean"]) / scale["scale.sd"]
    return np.nan_to_num(values).clip(-CLIP, CLIP).astype(np.float32)


def _compressed(values: np.ndarray) -> np.ndarray:
    return np.sign(values) * np.log1p(np.abs(values.astype(np.float64)))
