"""What delivering a model reads of its data set, beside the runs' predictions."""

from functools import cached_property
from typing import Any

import numpy as np

from graphshift.datasets.file import File
from graphshift.delivery.held_out import HeldOut
from graphshift.delivery.judging import EndPoint
from graphshift.graphs.schema import PARTS
from graphshift.graphs.store import Graph, GraphStore
from graphshift.scoring.labels import is_known
from graphshift.shift.novelty import MoleculeNovelty, ShapeNovelty, novelty_class
from graphshift.splits.population import Population
from graphshift.splits.rules import groups_of
from graphshift.study.plan import Dataset
from graphshift.study.records import FOLDS, SPLIT
from graphshift.tensor_files import Arrays, read_tensors


class Evidence:
    def __init__(self, dataset: Dataset) -> None:
        self.dataset, self.store = dataset, GraphStore(dataset.folder)
        self.split, _ = read_tensors(dataset.split_folder / SPLIT)
        self.source = File(File.Settings(**dataset.settings))
        self.population = Population(self.store, self.source)

    def end_points(self, stored: list[Arrays]) -> list[EndPoint]:
        """`stored` holds the winner's validation file of each seed."""
        val, folds = HeldOut.of(stored, "val"), HeldOut.of(stored, "folds") if "folds.y" in stored[0] else None
        y, groups = self.store["y"][self.split["train"]].reshape(len(self.split["train"]), -1), self._groups()
        return [
            EndPoint(
                name=name,
                classes=self.store.schema.classes_of(at),
                metric=self.dataset.metric,
                trained_on=y[is_known(y[:, at]), at],
                val=val.end_point(at),
                folds=folds and folds.end_point(at),
                groups=groups,
                novelty=self._novelty,
            )
            for at, name in enumerate(self.source.target.names)
        ]

    def summary(self) -> dict[str, Any]:
        sizes = {part: len(self.split[part]) for part in PARTS if part in self.split}
        return {
            "noun": "molecule" if self.store.schema.molecules else "graph",
            "split": self.dataset.split["by"],
            "sizes": sizes,
        }

    def with_their_rows(self, predicted: list[Arrays]) -> tuple[Arrays, dict[str, Any]]:
        """The end points' arrays as `NUMBER.NAME`, and a header with each test graph's line and SMILES."""
        graphs, ids = self.population, self.split["test"].tolist()
        smiles = {number: graphs.structures[number].smiles for number in ids if self.store.schema.molecules}
        arrays = {f"{at}.{name}": values for at, each in enumerate(predicted) for name, values in each.items()}
        header = {"lines": {str(number): graphs.lines[number] for number in ids}}
        return arrays, header | {"smiles": {str(number): each for number, each in smiles.items()}}

    def novelty_of(self, ids: np.ndarray) -> MoleculeNovelty | ShapeNovelty:
        return novelty_class(self.store.schema.molecules).of(self._graphs(ids))

    def _novelty(self, held_out: HeldOut) -> np.ndarray:
        by_folds = held_out.part == "folds"
        return (self._novelty_in_folds if by_folds else self._novelty_beyond_train)[held_out.ids]

    @cached_property
    def _novelty_beyond_train(self) -> np.ndarray:
        novelty, ids = np.zeros(len(self.store)), np.concatenate([self.split["val"], self.split["test"]])
        novelty[ids] = self.novelty_of(self.split["train"]).score(self._graphs(ids))
        return novelty

    @cached_property
    def _novelty_in_folds(self) -> np.ndarray:
        novelty, pool = np.zeros(len(self.store)), np.concatenate([self.split["train"], self.split["val"]])
        folds = read_tensors(self.dataset.split_folder / FOLDS)[0]["fold"][pool]
        for fold in np.unique(folds[folds >= 0]):
            novelty[pool[folds == fold]] = self.novelty_of(pool[folds != fold]).score(self._graphs(pool[folds == fold]))
        return novelty

    def _graphs(self, ids: np.ndarray) -> list[Graph]:
        return list(map(self.store.graph, ids.tolist()))

    def _groups(self) -> np.ndarray:
        if self.dataset.split["by"] == "group":
            return groups_of(self.population, self.dataset.split["column"])
        return self.population.scaffolds if self.dataset.split["by"] == "scaffold" else np.arange(len(self.store))
