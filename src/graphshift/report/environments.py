"""Each run's test score within each environment, from its stored predictions."""

from dataclasses import dataclass

import numpy as np

from graphshift.errors import UserError
from graphshift.graphs.store import GraphStore
from graphshift.report.predictions import Predictions
from graphshift.scoring.metrics import METRICS
from graphshift.study.plan import Dataset


@dataclass(frozen=True)
class Environments:
    """Those values of one column of the data whose test graphs have a score."""

    column: str
    sizes: dict[str, int]  # test graphs, by environment
    unscored: int  # further environments of the test part, whose graphs are all of one class
    scores: dict[tuple[str, int], dict[str, float]]  # by method and seed, then by environment
    higher_is_better: bool

    def worst(self, method: str, seed: int) -> float:
        return (min if self.higher_is_better else max)(self.scores[method, seed].values())


def environments_of(dataset: Dataset, predicted: Predictions) -> list[Environments]:
    """Empty where the store is not on this disk."""
    try:
        store = GraphStore(dataset.folder)
    except UserError:
        return []
    metric, y, found = METRICS[dataset.metric], predicted.y, []
    any_logits = next(iter(predicted.logits.values()))
    for name, column in store.schema.columns.items():
        codes = store[f"column.{name}"][predicted.ids]
        rows = {column.values[code]: np.flatnonzero(codes == code) for code in np.unique(codes)}
        scored = {value: at for value, at in rows.items() if np.isfinite(metric.compute(y[at], any_logits[at]))}
        scores = {
            run: {value: metric.compute(y[at], logits[at]) for value, at in scored.items()}
            for run, logits in predicted.logits.items()
        }
        if len(scored) > 1:
            sizes = {value: len(at) for value, at in scored.items()}
            found.append(Environments(name, sizes, len(rows) - len(scored), scores, metric.higher_is_better))
    return found
