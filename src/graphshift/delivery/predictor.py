"""A delivered model, for use from Python."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from graphshift.delivery.scorer import Scorer, chunks
from graphshift.errors import UserError
from graphshift.graphs.store import Graph
from graphshift.inputs.base import Rejected
from graphshift.inputs.molecules import molecule_graph
from graphshift.inputs.pyg import graph_from_pyg


def load_model(folder: str | Path, plugins: Iterable[str | Path] = ()) -> "Predictor":
    """Open a model folder. It holds no code, so a model with a plug-in's method or backbone needs that file too."""
    return Predictor(Scorer(Path(folder).expanduser(), plugins))


class Predictor:
    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer

    @property
    def classes(self) -> tuple[str, ...]:
        """The labels. Of two, the second is the positive one; a regression has none."""
        return self._scorer.classes

    def predict(self, inputs: Any) -> pd.DataFrame:
        """A row for each SMILES, or each PyG `Data`, in order: `prediction`, `probability`, `novelty` and `error`."""
        if isinstance(inputs, pd.DataFrame):
            raise UserError("Give the column of SMILES, such as `table['smiles']`, not the whole table.")
        index = inputs.index if isinstance(inputs, pd.Series) else None
        if hasattr(inputs, "to_data_list"):
            inputs = inputs.to_data_list()
        elif isinstance(inputs, str) or _is_pyg(inputs):
            inputs = [inputs]
        rows = [row for chunk in chunks(inputs) for row in self._scorer.rows([self._graph(each) for each in chunk])]
        return pd.DataFrame(rows, index=index, columns=self._scorer.columns)

    def _graph(self, given: Any) -> Graph | Rejected:
        if not (isinstance(given, str) or _is_pyg(given)):
            return Rejected("it is empty" if pd.isna(given) is True else "it is neither a SMILES nor a graph")
        self._scorer.require_kind(molecules=isinstance(given, str))
        try:
            return molecule_graph(given) if isinstance(given, str) else graph_from_pyg(given)
        except Rejected as reason:
            return reason


def _is_pyg(value: Any) -> bool:
    """Whether it is a `Data`, without the seconds that importing PyG takes."""
    return any(kind.__name__ == "BaseData" for kind in type(value).__mro__)
