"""A method's network, as a model."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch

from graphshift.estimators.base import Model
from graphshift.graphs.graph_set import GraphSet
from graphshift.graphs.schema import Schema
from graphshift.methods.base import Method, Setup
from graphshift.nn.task import TargetScale
from graphshift.registry import BACKBONES, METHODS
from graphshift.scoring.labels import is_known
from graphshift.settings.shared import ModelSettings, TrainingSettings
from graphshift.tensor_files import Arrays, read_tensors, write_tensors
from graphshift.training import loop
from graphshift.training.checkpoint import Progress, load_weights, weights_of


class NeuralModel(Model):
    def __init__(self, method: str, settings: dict[str, Any], setup: Setup, device: torch.device) -> None:
        self.setup = setup
        torch.default_generator.manual_seed(setup.seed)  # the weights are drawn on the CPU
        method_class = METHODS[method]
        self.method: Method = method_class(method_class.Settings(**settings), setup).to(device)

    @classmethod
    def untrained(
        cls, method: str, settings: dict[str, Any], model: ModelSettings, graphs: GraphSet, seed: int
    ) -> Self:
        BACKBONES[model.backbone].check(model, graphs)
        scale = None if graphs.schema.classes else TargetScale.of(graphs.labels)
        setup = Setup(
            model,
            graphs.schema,
            graphs.node_width,
            graphs.edge_width,
            graphs.store_size,
            seed,
            scale,
            known_share=float(is_known(graphs.labels).mean()),
            trained_values={column: graphs.values_in(column) for column in graphs.schema.columns},
        )
        return cls(method, settings, setup, graphs.device)

    def fit(
        self,
        train: GraphSet,
        val: GraphSet | None,
        training: TrainingSettings,
        checkpoint: Path,
        on_epoch: Callable[[Progress], None] = lambda progress: None,
        id_val: GraphSet | None = None,
    ) -> Progress:
        return loop.fit(self.method, self.setup, train, val, training, checkpoint, on_epoch, id_val)

    def predict(self, graphs: GraphSet) -> np.ndarray:
        return loop.predict(self.method, graphs)

    @torch.no_grad()
    def explain(self, graphs: GraphSet) -> dict[str, np.ndarray]:
        self.method.eval()
        pieces = defaultdict(list)
        for batch in graphs.batches(loop.INFERENCE_BATCH):
            for name, values in self.method.explain(batch).items():
                pieces[name].append(values)
        return {name: torch.cat(values).cpu().numpy() for name, values in pieces.items()}

    def parameter_count(self) -> int:
        return sum(parameter.numel() for parameter in self.method.parameters())

    def save(self, path: Path, weights: Arrays | None = None) -> None:
        setup = asdict(self.setup) | {"model": self.setup.model.model_dump(), "schema": self.setup.schema.model_dump()}
        del setup["clock"]
        header = {"method": self.method.name, "settings": self.method.settings.model_dump(), "setup": setup}
        write_tensors(path, weights or weights_of(self.method), header)

    @classmethod
    def load(cls, path: Path, device: torch.device) -> Self:
        weights, header = read_tensors(path)
        setup = header["setup"]
        setup |= {"model": ModelSettings(**setup["model"]), "schema": Schema(**setup["schema"])}
        setup["target_scale"] = setup["target_scale"] and TargetScale(**setup["target_scale"])
        with torch.random.fork_rng(devices=[]):  # building a network seeds the generator, which is the caller's too
            model = cls(header["method"], header["settings"], Setup(**setup), device)
        load_weights(model.method, weights)
        return model
