"""What the finished runs of one data set predicted for its test graphs."""

from dataclasses import dataclass

import numpy as np

from graphshift.files import damaged
from graphshift.report.outcomes import Outcome
from graphshift.study.records import PREDICTIONS
from graphshift.tensor_files import read_tensors


@dataclass(frozen=True)
class Predictions:
    ids: np.ndarray  # [test graphs], their numbers in the store
    y: np.ndarray
    logits: dict[tuple[str, int], np.ndarray]  # by method and seed, [test graphs, outputs]

    def by_method(self) -> dict[str, list[np.ndarray]]:
        seeds: dict[str, list[np.ndarray]] = {}
        for (method, _), logits in self.logits.items():
            seeds.setdefault(method, []).append(logits)
        return seeds


def read_predictions(outcomes: list[Outcome]) -> Predictions | None:
    """None unless every finished run has its predictions, so that one table never mixes runs with and without them."""
    finished = (run for run in outcomes if run.status == "finished")
    files = {(run.cell.method, run.seed): run.folder / PREDICTIONS for run in finished if run.folder}
    if not files or not all(file.exists() for file in files.values()):
        return None
    first_file = next(iter(files.values()))
    first, logits = read_tensors(first_file)[0], {}
    for run, file in files.items():
        stored = read_tensors(file)[0]
        if not np.array_equal(stored["test.ids"], first["test.ids"]):
            raise damaged(file, f"its test graphs are not those of {first_file}")
        logits[run] = stored["test.logits"]
    return Predictions(first["test.ids"], first["test.y"], logits)
