"""From graphs to rows of predictions, with the files of a model folder."""

import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch

from graphshift.delivery.card import NOVELTY, Card, member_file
from graphshift.delivery.queries import Prepared, Query, prepared
from graphshift.delivery.self_check import Answers, warn_of_changes
from graphshift.errors import UserError
from graphshift.estimators.kinds import model_class
from graphshift.features.attaching import graphs_with_computed
from graphshift.files import Unreadable
from graphshift.graphs.store import Graph, write_store
from graphshift.parallel import chunks, in_parallel
from graphshift.registry import BACKBONES, METHODS
from graphshift.scoring.outputs import blend, log_probabilities
from graphshift.shift.novelty import novelty_class
from graphshift.study.plugins import load_plugins
from graphshift.tensor_files import read_tensors

GRAPHS_AT_ONCE = 1024
T = TypeVar("T")
Answer = dict[str, Any]  # some of a scorer's `columns`


class Scorer:
    def __init__(self, folder: Path, plugins: Iterable[str | Path] = ()) -> None:
        load_plugins(plugins)
        try:
            self.card = card = Card.read(folder)
            _require_code_for(card, folder)
            card.require_own_files(folder)
            self._models = [
                model_class(member.base).load(folder / member_file(number), torch.device("cpu"))
                for number, member in enumerate(card.members)
            ]
            self._novelty = novelty_class(card.data.molecules)(read_tensors(folder / NOVELTY)[0])
        except Unreadable as error:  # a model may be far from the pipeline that made it
            raise UserError(f"{error.problem} Copy the model folder again, or fit it anew.") from None
        self.classes = card.data.classes
        self.columns = ["prediction", *["probability"] * bool(self.classes), "novelty", "error"]
        warn_of_changes(card, self.answers(card.checks), folder)

    def answers(self, molecules: Collection[str]) -> Answers:
        return dict(
            zip(
                molecules,
                self.rows([Query(smiles, dict.fromkeys(self.card.feature_columns, 0)) for smiles in molecules]),
                strict=True,
            )
        )

    def require_kind(self, molecules: bool) -> None:
        if molecules and not self.card.data.molecules:
            raise UserError("This model was trained on graphs, so it needs a TU data set or PyG graphs, not molecules.")
        if self.card.data.molecules and not molecules:
            raise UserError("This model was trained on molecules, so it needs SMILES or an SDF file, not graphs.")

    def each(self, items: Iterable[T], query: Callable[[T], Query], all_cores: bool) -> Iterator[tuple[T, Answer]]:
        """In order, and in flat memory."""

        def work(chunk: list[T]) -> Iterable[tuple[T, Answer]]:
            return zip(chunk, self.rows(list(map(query, chunk))), strict=True)

        if all_cores:
            return in_parallel(work, items, GRAPHS_AT_ONCE)
        return chain.from_iterable(map(work, chunks(items, GRAPHS_AT_ONCE)))

    def rows(self, queries: Sequence[Query]) -> list[Answer]:
        checked = [prepared(query, self.card) for query in queries]
        usable = [each.graph for each in checked if isinstance(each, Prepared)]
        scored = iter(self._scored(usable) if usable else ())
        return [next(scored) if isinstance(each, Prepared) else {"error": str(each)} for each in checked]

    def _scored(self, graphs: list[Graph]) -> Iterator[dict[str, Any]]:
        card = self.card
        with tempfile.TemporaryDirectory() as folder:
            store = write_store(Path(folder), card.data, graphs)
            outputs = [
                model.predict(graphs_with_computed(store, torch.device("cpu"), member.derived))
                for member, model in zip(card.members, self._models, strict=True)
            ]
        with np.errstate(invalid="ignore"):
            blended = blend(outputs, [member.weight for member in card.members], not self.classes)
            values = np.exp(log_probabilities(card.calibration.apply(blended))) if card.calibration else blended
        for row, novelty in zip(values, self._novelty.score(graphs).tolist(), strict=True):
            if np.isfinite(row).all():
                yield {**self._prediction(row), "novelty": novelty, "error": ""}
            else:
                yield {"error": "the model's output is not finite; the features may be far out of range"}

    def _prediction(self, values: np.ndarray) -> dict[str, Any]:
        if not self.classes:
            return {"prediction": values.item()}
        likeliest = int(values.argmax())
        shown = 1 if len(self.classes) == 2 else likeliest
        return {"prediction": self.classes[likeliest], "probability": values[shown].item()}


def _require_code_for(card: Card, folder: Path) -> None:
    """A built-in that has since taken the name of a model's plug-in is other code, and does not serve."""
    for member in card.members:
        for registry, name in ((METHODS, member.base), (BACKBONES, member.backbone)):
            if name and not (registry.is_taken(name) or (name in member.newer_built_ins and registry.built_in(name))):
                raise UserError(
                    f"{folder} uses the {registry.kind} '{name}', which is not built in. Name the file that defines "
                    "it with `--plugin FILE`, or in Python with `load_model(..., plugins=[FILE])`."
                )
