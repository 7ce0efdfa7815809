"""One step of each plug-in on a few random graphs, so that a breach of the contract stops a study before any job."""

import contextlib
import tempfile
from collections.abc import Callable
from dataclasses import replace

import torch

from graphshift.errors import UserError
from graphshift.estimators.neural import NeuralModel
from graphshift.graphs.schema import Schema
from graphshift.nn.optimisers import optimiser_for
from graphshift.planning.stand_ins import SHAPES, Shape, random_store, with_random_features
from graphshift.registry import BACKBONES, METHODS
from graphshift.settings.shared import ModelSettings, TrainingSettings
from graphshift.study.plan import Cell, Dataset, Study
from graphshift.study.plugins import Breach, line_in_plug_in
from graphshift.training.loop import predict
from graphshift.training.steps import train_step

GRAPHS = 8


def rehearse_plug_ins(study: Study, schema_of: Callable[[Dataset], Schema]) -> None:
    cells = {
        (cell.base, cell.model["backbone"], cell.dataset.source): cell
        for cell in study.cells
        if cell.is_network and not cell.objection and _uses_a_plug_in(cell)
    }
    for cell in cells.values():
        schema, known = schema_of(cell.dataset), SHAPES.get(cell.dataset.source)
        if schema.parses or schema.roots or schema.vocabulary:  # random graphs have none of these
            continue
        try:
            # In a scratch folder, so that what a plug-in writes does not pass for a real run's.
            with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
                _rehearse(cell, replace(known, schema=schema) if known else Shape(schema, (0, 0, 0), 12, 24, 4))
        except Breach:
            raise
        except Exception as error:
            # Any other error may be the random graphs' fault, and is left for the real run to show.
            is_certain = isinstance(error, (NameError, AttributeError, TypeError) if known else NameError)
            if is_certain and (line := line_in_plug_in(error)):
                command = f"graphshift train {cell.dataset.name} {cell.method} --pdb"
                raise UserError(f"{line}\nThat was a trial step on random graphs. `{command}` stops there.") from None


def _uses_a_plug_in(cell: Cell) -> bool:
    return cell.base in METHODS.plugged_in or cell.model["backbone"] in BACKBONES.plugged_in


def _rehearse(cell: Cell, shape: Shape) -> None:
    derived = {each.name: each.settings for each in cell.derived}
    inferred = "inferred" if "inferred" in derived else None
    graphs = with_random_features(random_store(shape, GRAPHS), torch.device("cpu"), derived, inferred)
    method = NeuralModel.untrained(cell.base, cell.settings, ModelSettings(**cell.model), graphs, seed=0).method
    optimiser = optimiser_for(method.trained_parameters, TrainingSettings(**cell.training))
    method.start_epoch(1)
    train_step(method.train(), optimiser, next(graphs.batches(GRAPHS)))
    predict(method, graphs)
