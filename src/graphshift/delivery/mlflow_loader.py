"""What `mlflow.pyfunc.load_model` calls to open a model folder."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphshift.delivery.card import Card
from graphshift.delivery.mlflow_model import PLUGINS, SMILES
from graphshift.delivery.predictor import load_model
from graphshift.errors import UserError
from graphshift.registry import PLUGIN_FILES


class TableModel:
    def __init__(self, folder: Path, plugins: list[Path]) -> None:
        try:
            self.predictor = load_model(folder, plugins)
        except UserError as error:
            in_mlflow = "`load_model(..., model_config={'plugins': [FILE]})`"
            raise UserError(str(error).replace("`load_model(..., plugins=[FILE])`", in_mlflow)) from None
        self.card = Card.read(folder)

    def predict(self, table: pd.DataFrame, params: dict[str, Any] | None = None) -> pd.DataFrame:
        if self.card.data.molecules:
            return self.predictor.predict(table if self.card.feature_columns else table[SMILES])
        return self.predictor.predict([self._graph(row) for row in table.to_dict("records")]).set_axis(table.index)

    def _graph(self, row: dict[str, Any]) -> Any:
        from torch_geometric.data import Data

        types = {name: np.float32 if kind.endswith("real") else np.int64 for name, kind in self.card.features.items()}
        arrays = {name: np.array(list(row[name]), dtype) for name, dtype in (types | {"edge_index": np.int64}).items()}
        for name in self.card.data.attributes:
            arrays[name] = np.array(row[name] if name in self.card.feature_columns else list(row[name]), np.float32)
        return Data(**{name: array for name, array in arrays.items() if array.size or name == "x"})


def _load_pyfunc(path: str, config: dict[str, list[str]]) -> TableModel:
    own = [_loaded_twin(Path(path) / PLUGINS / name) for name in config["own_plugins"]]
    return TableModel(Path(path), [Path(file) for file in config["plugins"]] or own)


def _loaded_twin(file: Path) -> Path:
    """A process loads a plug-in once, and may have this one from the project, or from another download."""
    loaded = PLUGIN_FILES.get(file.stem)
    return loaded if loaded and loaded.exists() and loaded.read_bytes() == file.read_bytes() else file
