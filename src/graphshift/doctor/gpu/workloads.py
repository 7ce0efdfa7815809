"""Every network method with the settings of study `paper`, on random graphs of their data sets' shapes."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import torch

from graphshift.estimators.neural import NeuralModel
from graphshift.graphs.graph_set import GraphSet
from graphshift.graphs.store import GraphStore
from graphshift.planning.cells import typed_settings, wanted_features
from graphshift.planning.layering import Layers
from graphshift.planning.stand_ins import SHAPES, random_store, with_random_features
from graphshift.registry import METHODS
from graphshift.settings.bases import study_settings
from graphshift.settings.params import Params
from graphshift.settings.shared import ModelSettings, TrainingSettings

BATCHES = 3  # in an epoch
SMALL = {"model.width": 8, "training.batch_size": 4}


@dataclass(frozen=True)
class Workload:
    source: str
    name: str
    method: Any
    settings: Any
    model: ModelSettings
    training: TrainingSettings

    def graphs(self, device: torch.device) -> GraphSet:
        store = _store(self.source, max(BATCHES * self.training.batch_size, 12))
        return with_random_features(store, device, wanted_features(self.method, self.settings, self.model))

    def untrained(self, graphs: GraphSet) -> NeuralModel:
        """With the same weights on every device."""
        return NeuralModel.untrained(self.method.name, self.settings.model_dump(), self.model, graphs, seed=0)


def workloads(is_small: bool) -> dict[str, list[Workload]]:
    """By source."""
    layers = Layers(params := Params(study="paper"))
    study, found = study_settings(params, "paper"), {}
    networks = [name for name in METHODS.names() if METHODS[name].is_network and name not in METHODS.plugged_in]
    for dataset, names in layers.grid_of(study).items():
        source = layers.datasets.lineage(dataset, None)[0]
        cells = []
        for name in dict.fromkeys([*names, *networks]):
            method, changes, _ = layers.method_settings(study, dataset, name)
            settings, model, training = typed_settings(method, changes | (SMALL if is_small else {}))
            cells.append(Workload(source, name, method, settings, method.network(settings, model), training))
        found[source] = cells
    return found


@cache
def _store(source: str, count: int) -> GraphStore:
    return random_store(SHAPES[source], count)
