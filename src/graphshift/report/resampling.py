"""The bootstrap of one data set's test graphs, from the predictions that its runs stored."""

from dataclasses import dataclass

import numpy as np

from graphshift.files import damaged
from graphshift.report.groups import Groups, find_groups
from graphshift.report.outcomes import Outcome
from graphshift.scoring.bootstrap import Bootstrap, bootstrap
from graphshift.study.plan import Dataset
from graphshift.study.records import PREDICTIONS
from graphshift.tensor_files import read_tensors


@dataclass(frozen=True)
class Resampling:
    groups: Groups
    scores: Bootstrap


def resample(dataset: Dataset, finished: list[Outcome]) -> Resampling | None:
    """None unless every finished run has its predictions, so that one column never holds two kinds of test."""
    files = [(run.cell.method, run.folder / PREDICTIONS) for run in finished if run.folder]
    if not files or not all(file.exists() for _, file in files):
        return None
    first = read_tensors(files[0][1])[0]
    outputs: dict[str, list[np.ndarray]] = {}
    for method, file in files:
        stored = read_tensors(file)[0]
        if not np.array_equal(stored["test.ids"], first["test.ids"]):
            raise damaged(file, f"its test graphs are not those of {files[0][1]}")
        outputs.setdefault(method, []).append(stored["test.logits"])
    groups = find_groups(dataset, first["test.ids"])
    return Resampling(groups, bootstrap(dataset.metric, first["test.y"], outputs, groups.of_graphs))
