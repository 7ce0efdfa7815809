"""From graphs to rows of predictions, with the files of a model folder."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch

from graphshift.delivery.card import NOVELTY, Card, member_file
from graphshift.delivery.conformal import spread_by_novelty
from graphshift.delivery.queries import Prepared, Query, prepared
from graphshift.delivery.self_check import Answers, warn_of_changes
from graphshift.errors import UserError
from graphshift.estimators.base import Estimate
from graphshift.estimators.kinds import model_class
from graphshift.estimators.neural import NeuralModel
from graphshift.features.attaching import computed, graphs_with
from graphshift.features.base import Computed
from graphshift.files import Unreadable
from graphshift.graphs.graph_set import GraphSet
from graphshift.graphs.store import GraphStore
from graphshift.inputs.base import Rejected
from graphshift.parallel import chunks, in_parallel
from graphshift.registry import BACKBONES, METHODS
from graphshift.scoring.outputs import blend_outputs, log_probabilities, mean_spread
from graphshift.shift.novelty import novelty_class
from graphshift.study.plugins import load_plugins
from graphshift.tensor_files import read_tensors

GRAPHS_AT_ONCE = 512
DESCRIBED_AT_ONCE = 128  # descriptors are slow, and small pieces share out more evenly
CPU = torch.device("cpu")
T = TypeVar("T")
Mend = Callable[[Computed], Computed]  # a change to derived features, before the members see them
Answer = dict[str, Any]  # some of a scorer's `columns`


class Scorer:
    def __init__(self, folder: Path, plugins: Iterable[str | Path] = ()) -> None:
        load_plugins(plugins)
        try:
            self.card = card = Card.read(folder)
            _require_code_for(card, folder)
            card.require_own_files(folder)
            self._models = [
                model_class(member.base).load(folder / member_file(number), CPU)
                for number, member in enumerate(card.members)
            ]
            self._novelty = novelty_class(card.data.molecules)(read_tensors(folder / NOVELTY)[0])
        except Unreadable as error:  # a model may be far from the pipeline that made it
            raise UserError(f"{error.problem} Copy the model folder again, or fit it anew.") from None
        self.classes, self.columns = card.data.classes, card.columns
        warn_of_changes(card, self.answers(card.checks), folder)

    def answers(self, molecules: Collection[str]) -> Answers:
        usual = {name: self.card.data.attributes[name].mean for name in self.card.feature_columns}
        return dict(zip(molecules, self.rows([Query(smiles, usual) for smiles in molecules]), strict=True))

    def require_kind(self, molecules: bool) -> None:
        if molecules and not self.card.data.molecules:
            raise UserError("This model was trained on graphs, so it needs a TU data set or PyG graphs, not molecules.")
        if self.card.data.molecules and not molecules:
            raise UserError("This model was trained on molecules, so it needs SMILES or an SDF file, not graphs.")

    def each(self, items: Iterable[T], query: Callable[[T], Query], all_cores: bool) -> Iterator[tuple[T, Answer]]:
        """In order, and in flat memory."""

        def work(chunk: list[T]) -> Iterable[tuple[T, Answer]]:
            return zip(chunk, self.rows(list(map(query, chunk))), strict=True)

        is_slow = any("descriptors" in member.derived for member in self.card.members)
        size = min(GRAPHS_AT_ONCE, DESCRIBED_AT_ONCE) if is_slow else GRAPHS_AT_ONCE
        return in_parallel(work, items, size) if all_cores else chain.from_iterable(map(work, chunks(items, size)))

    def prepared(self, query: Query) -> Prepared | Rejected:
        return prepared(query, self.card, for_a_network=any(isinstance(each, NeuralModel) for each in self._models))

    def rows(self, queries: Sequence[Query]) -> list[Answer]:
        checked = list(map(self.prepared, queries))
        usable = [each for each in checked if isinstance(each, Prepared)]
        scored = iter(self._scored(usable) if usable else ())
        return [next(scored) if isinstance(each, Prepared) else {"error": str(each)} for each in checked]

    def values(
        self, inputs: Sequence[Prepared], mend: Mend = lambda features: features
    ) -> tuple[list[np.ndarray], np.ndarray | None]:
        """For each end point, its classes' probabilities or its estimates, [graphs, classes or 1]. And any spread."""
        card, estimates = self.card, self._estimates(inputs, mend)
        outputs, weights = [each.outputs for each in estimates], [member.weight for member in card.members]
        with np.errstate(invalid="ignore"):
            blended = blend_outputs(outputs, weights, not self.classes, bool(card.data.endpoints))
            values = [
                np.exp(log_probabilities(calibration.apply(each))) if calibration else each
                for calibration, each in zip(
                    card.calibrations or [card.calibration], np.hsplit(blended, len(card.suffixes)), strict=True
                )
            ]
        return values, mean_spread([each.spread for each in estimates])

    def _estimates(self, inputs: Sequence[Prepared], mend: Mend) -> list[Estimate]:
        """Members that read the same features share them."""
        molecules, sets = [each.molecule for each in inputs], dict[str, GraphSet]()
        store = GraphStore.in_memory(self.card.data, [each.graph for each in inputs])
        estimates = []
        for member, model in zip(self.card.members, self._models, strict=True):
            if (wanted := json.dumps(member.derived)) not in sets:
                derived = {
                    name: mend(computed(name, each, store, {}, molecules)) for name, each in member.derived.items()
                }
                sets[wanted] = graphs_with(store, CPU, derived)
            estimates.append(model.estimate(sets[wanted]))
        return estimates

    def _scored(self, inputs: list[Prepared]) -> Iterator[Answer]:
        (values, spread), novelty = self.values(inputs), self._novelty.score([each.graph for each in inputs])
        columns: dict[str, np.ndarray] = {"novelty": novelty}
        for at, (suffix, each) in enumerate(zip(self.card.suffixes, values, strict=True)):
            own_spread = spread_by_novelty(novelty) if spread is None else spread[:, at]
            columns |= {name + suffix: cells for name, cells in self._columns(at, each, own_spread).items()}
        rows = zip(*(cells.tolist() for cells in columns.values()), strict=True)
        for row, is_finite in zip(rows, np.isfinite(np.hstack(values)).all(1), strict=True):
            if is_finite:
                yield dict(zip(columns, row, strict=True), error="")
            else:
                yield {"error": "the model's output is not finite; the features may be far out of range"}

    def _columns(self, end_point: int, values: np.ndarray, spread: np.ndarray) -> dict[str, np.ndarray]:
        if self.classes:
            labels = np.array(self.card.data.classes_of(end_point), object)[values.argmax(1)]
            return {"prediction": labels, "probability": values[:, 1] if len(self.classes) == 2 else values.max(1)}
        estimates, reach = values[:, 0], self.card.reach_of(end_point)
        bounds = {} if reach is None else {"lower": estimates - reach * spread, "upper": estimates + reach * spread}
        return {"prediction": estimates, **bounds}


def _require_code_for(card: Card, folder: Path) -> None:
    """A built-in that has since taken the name of a model's plug-in is other code, and does not serve."""
    for member in card.members:
        for registry, name in ((METHODS, member.base), (BACKBONES, member.backbone)):
            if name and not (registry.is_taken(name) or (name in member.newer_built_ins and registry.built_in(name))):
                raise UserError(
                    f"{folder} uses the {registry.kind} '{name}', which is not built in. Name the file that defines "
                    "it with `--plugin FILE`, or in Python with `load_model(..., plugins=[FILE])`."
                )
