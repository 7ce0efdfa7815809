"""A delivered model, for use from Python."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from graphshift.delivery.mlflow_model import SMILES
from graphshift.delivery.queries import Query
from graphshift.delivery.scorer import Scorer
from graphshift.errors import UserError
from graphshift.files import users_path
from graphshift.inputs.base import Rejected, listed
from graphshift.inputs.numerals import number
from graphshift.inputs.pyg import graph_from_pyg, graph_values


def load_model(folder: str | Path, plugins: Iterable[str | Path] = ()) -> "Predictor":
    """Open a model folder. It holds no code, so a model with a plug-in's method or backbone needs that file too."""
    return Predictor(Scorer(users_path(folder), plugins))


class Predictor:
    """What `load_model` returns."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer

    @property
    def classes(self) -> tuple[str, ...]:
        """The labels. Of two, the second is the positive one; a regression has none."""
        return self._scorer.classes

    def predict(self, inputs: Any) -> pd.DataFrame:
        """A row for each SMILES, or each PyG `Data`, in order, with the columns that `graphshift predict` adds.

        A model of molecules that reads further columns takes a table with those and `smiles`.
        """
        index = inputs.index if isinstance(inputs, pd.Series | pd.DataFrame) else None
        rows = [row for _, row in self._scorer.each(self._with_values(inputs), self._query, all_cores=False)]
        return pd.DataFrame(rows, index=index, columns=self._scorer.columns)

    def _with_values(self, inputs: Any) -> Iterable[tuple[Any, Mapping[Any, Any]]]:
        card = self._scorer.card
        if card.feature_columns and card.data.molecules:
            names = [SMILES, *card.feature_columns]
            if not (isinstance(inputs, pd.DataFrame) and set(names) <= set(inputs.columns)):
                raise UserError(f"This model needs a pandas table with the columns {listed(names)}.")
            return zip(inputs[SMILES], inputs[card.feature_columns].to_dict("records"), strict=True)
        if isinstance(inputs, pd.DataFrame):
            raise UserError("Give the column of SMILES, such as `table['smiles']`, not the whole table.")
        if hasattr(inputs, "to_data_list"):
            inputs = inputs.to_data_list()
        elif isinstance(inputs, str) or _is_pyg(inputs):
            inputs = [inputs]
        return ((each, graph_values(each) if card.feature_columns and _is_pyg(each) else {}) for each in inputs)

    def _query(self, pair: tuple[Any, Mapping[Any, Any]]) -> Query:
        given, cells = pair
        if not (isinstance(given, str) or _is_pyg(given)):
            return Query(Rejected("it is empty" if pd.isna(given) is True else "it is neither a SMILES nor a graph"))
        self._scorer.require_kind(molecules=isinstance(given, str))
        values = {name: value for name, cell in cells.items() if (value := number(str(cell))) is not None}
        try:
            return Query(given if isinstance(given, str) else graph_from_pyg(given), values)
        except Rejected as reason:
            return Query(reason)


def _is_pyg(value: Any) -> bool:
    """Whether it is a `Data`, without the seconds that importing PyG takes."""
    return any(kind.__name__ == "BaseData" for kind in type(value).__mro__)
