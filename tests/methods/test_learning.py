"""With the settings that the shipped studies give it, every method learns SP-Motif where nothing is shifted."""

from contextlib import suppress
from functools import cache

import numpy as np
import pytest

from graphshift.datasets.spmotif import SPMotif
from graphshift.estimators.neural import NeuralModel
from graphshift.planning.planner import Planner
from graphshift.settings.params import Params
from graphshift.settings.shared import ModelSettings, TrainingSettings
from tests.toys import NETWORKS, graph_set

pytestmark = pytest.mark.slow

TRAIN, VAL = 1500, 450
# CVG and D-MPNN need over 10 epochs, the others about 6 at most. Given 15, a lucky underfitting CIGA passes.
EPOCHS, MORE_EPOCHS = 10, 20
ENOUGH = 0.85  # chance is a third
SEEDS = (0, 1, 2)  # one must do: a selector can start on the wrong edges, and stay there


class Learnt(Exception):
    pass


@cache
def shipped_cells():
    """One for each study and method on SP-Motif."""
    studies = Planner(Params(study="quick")).every_study()
    return {(study.name, c.method): c for study in studies for c in study.cells if c.dataset.source == "spmotif"}


@cache
def unshifted(directed):
    source, rng = SPMotif(SPMotif.Settings(directed=directed)), np.random.default_rng(0)
    return [source.draw_graph(number % 3, "train", rng) for number in range(TRAIN + VAL)], source.schema()


def best_score(cell, seed, checkpoint):
    """Training stops once the score is enough, so only a failure takes long."""
    # D-MPNN is made for bonds, which run both ways. It underfits one-way edges, as docs/methods.md says.
    graphs, scores = graph_set(*unshifted(directed=cell.base != "dmpnn"), cell.base), []

    def watch(progress):
        scores.append(progress.history[-1]["val"])
        if scores[-1] >= ENOUGH:
            raise Learnt

    train, val = (graphs.subset(ids) for ids in np.split(np.arange(len(graphs)), [TRAIN]))
    training = TrainingSettings(**cell.training | {"epochs": MORE_EPOCHS if cell.base in ("cvg", "dmpnn") else EPOCHS})
    model = NeuralModel.untrained(cell.base, cell.settings, ModelSettings(**cell.model), train, seed)
    with suppress(Learnt):
        model.fit(train, val, training, checkpoint, watch)
    return max(scores)


def assert_learns(cell, folder):
    scores = []
    for seed in SEEDS:
        scores.append(best_score(cell, seed, folder / f"{cell.folder.name}-{seed}"))
        if scores[-1] >= ENOUGH:
            return
    pytest.fail(f"{cell.method} reached only {np.round(scores, 2)} with {cell.settings} on {cell.model}")


@pytest.mark.parametrize(("study", "method"), [*(("laptop", name) for name in NETWORKS), ("paper", "ciga")])
def test_a_method_learns(study, method, tmp_path):
    (cell,) = Planner(Params(study=study)).one_cell(study, "spmotif-0.9", method).cells
    assert_learns(cell, tmp_path)


def test_erm_learns_on_the_network_of_every_study(tmp_path):
    cells = [
        cell for (study, name), cell in shipped_cells().items() if name in ("erm", "erm-ogb-gcn") and study != "smoke"
    ]
    for cell in {str(cell.model): cell for cell in cells}.values():
        assert_learns(cell, tmp_path)
