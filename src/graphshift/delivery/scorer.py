"""From graphs to rows of predictions, with the files of a model folder."""

import tempfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch

from graphshift.delivery.card import NOVELTY, Card, features_of, member_file
from graphshift.delivery.self_check import Answers, warn_of_changes
from graphshift.errors import UserError
from graphshift.estimators.kinds import model_class
from graphshift.features.attaching import graphs_with_computed
from graphshift.files import Unreadable
from graphshift.graphs.store import Graph, write_store
from graphshift.inputs.base import Rejected
from graphshift.registry import BACKBONES, METHODS
from graphshift.scoring.outputs import blend, log_probabilities
from graphshift.shift.novelty import novelty_class
from graphshift.study.plugins import load_plugins
from graphshift.tensor_files import read_tensors

GRAPHS_AT_ONCE = 1024
T = TypeVar("T")


class Scorer:
    def __init__(self, folder: Path, plugins: Iterable[str | Path] = ()) -> None:
        load_plugins(plugins)
        try:
            self.card = card = Card.read(folder)
            _require_code_for(card, folder)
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
        return dict(zip(molecules, self.rows([_graph_of(smiles) for smiles in molecules]), strict=True))

    def require_kind(self, molecules: bool) -> None:
        if molecules and not self.card.data.molecules:
            raise UserError("This model was trained on graphs, so it needs a TU data set or PyG graphs, not molecules.")
        if self.card.data.molecules and not molecules:
            raise UserError("This model was trained on molecules, so it needs SMILES or an SDF file, not graphs.")

    def rows(self, graphs: Sequence[Graph | Rejected]) -> list[dict[str, Any]]:
        """Some of `columns` for each, in order."""
        checked = [each if isinstance(each, Rejected) else self._conformed(each) for each in graphs]
        usable = [each for each in checked if isinstance(each, Graph)]
        scored = iter(self._scored(usable) if usable else ())
        return [next(scored) if isinstance(each, Graph) else {"error": str(each)} for each in checked]

    def _conformed(self, graph: Graph) -> Graph | Rejected:
        """The graph with one type for each kind of feature, or why the model cannot take it."""
        data = self.card.data
        if data.molecules:
            return graph
        if not graph.edge_index.size:  # with no edge to carry them, its edge features may have any shape
            empty = {name: _no_rows(name, kind) for name, kind in self.card.features.items() if name != "x"}
            graph = replace(graph, **{"edge_attr": None, "edge_weight": None} | empty)  # type: ignore[arg-type]
        if (found := features_of(graph)) != self.card.features:
            return Rejected(f"its features are {_listed(found)}, and the model's are {_listed(self.card.features)}")
        for name, sizes in (("x", data.node_categories), ("edge_attr", data.edge_categories)):
            if sizes and (unknown := (values := getattr(graph, name))[(values < 0) | (values >= sizes)]).size:
                return Rejected(f"`{name}` has the category {unknown[0]}, which the training graphs did not have")
        types = {name: np.float32 if kind.endswith("real") else np.int64 for name, kind in found.items()}
        return replace(graph, **{name: getattr(graph, name).astype(dtype) for name, dtype in types.items()})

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


def chunks(items: Iterable[T]) -> Iterator[list[T]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, GRAPHS_AT_ONCE)):
        yield chunk


def _graph_of(smiles: str) -> Graph | Rejected:
    from graphshift.inputs.molecules import molecule_graph  # a model of other graphs needs no RDKit

    try:
        return molecule_graph(smiles)
    except Rejected as reason:
        return reason


def _require_code_for(card: Card, folder: Path) -> None:
    """A built-in that has since taken the name of a model's plug-in is other code, and does not serve."""
    for member in card.members:
        for registry, name in ((METHODS, member.base), (BACKBONES, member.backbone)):
            if name and not (registry.is_taken(name) or (name in member.newer_built_ins and registry.built_in(name))):
                raise UserError(
                    f"{folder} uses the {registry.kind} '{name}', which is not built in. Name the file that defines "
                    "it with `--plugin FILE`, or in Python with `load_model(..., plugins=[FILE])`."
                )


def _no_rows(name: str, kind: str) -> np.ndarray:
    columns, values = kind.split()
    return np.empty((0, int(columns)) if name == "edge_attr" else 0, np.float32 if values == "real" else np.int64)


def _listed(features: dict[str, str]) -> str:
    return " and ".join(f"{kind} in `{name}`" for name, kind in features.items())
