"""Each run's test score within each environment, from its stored predictions."""

from dataclasses import dataclass

import numpy as np

from graphshift.errors import UserError
from graphshift.graphs.store import GraphStore
from graphshift.report.outcomes import Outcome
from graphshift.scoring.metrics import METRICS
from graphshift.study.plan import Dataset
from graphshift.study.records import PREDICTIONS
from graphshift.tensor_files import read_tensors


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


def environments_of(dataset: Dataset, finished: list[Outcome]) -> list[Environments]:
    """Empty where the store or a run's predictions are not on this disk."""
    if not (dataset.columns and finished):
        return []
    try:
        store = GraphStore(dataset.folder)
        stored = {
            (run.cell.method, run.seed): read_tensors(run.folder / PREDICTIONS)[0] for run in finished if run.folder
        }
    except UserError:
        return []
    metric, first, found = METRICS[dataset.metric], next(iter(stored.values())), []
    for name, column in store.schema.columns.items():
        codes = store[f"column.{name}"][first["test.ids"]]
        rows = {column.values[code]: np.flatnonzero(codes == code) for code in np.unique(codes)}
        y, logits = first["test.y"], first["test.logits"]
        scored = {value: at for value, at in rows.items() if np.isfinite(metric.compute(y[at], logits[at]))}
        scores = {
            run: {value: metric.compute(y[at], arrays["test.logits"][at]) for value, at in scored.items()}
            for run, arrays in stored.items()
        }
        if len(scored) > 1:
            sizes = {value: len(at) for value, at in scored.items()}
            found.append(Environments(name, sizes, len(rows) - len(scored), scores, metric.higher_is_better))
    return found
