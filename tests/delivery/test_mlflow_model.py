import tarfile
from pathlib import Path

import mlflow
import pandas as pd
import pytest

from graphshift.delivery.mlflow_model import make_loadable
from graphshift.errors import UserError
from tests.projects import ROOT
from tests.upgrades.remake import NEW_MOLECULES


def test_a_folder_without_its_plug_in_says_how_to_name_it(tmp_path, monkeypatch):
    with tarfile.open(ROOT / "tests/upgrades/4207540.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path / "project")
    make_loadable(Path("models/several"))
    with pytest.raises(UserError, match="model_config="):
        mlflow.pyfunc.load_model("models/several")
    model = mlflow.pyfunc.load_model("models/several", model_config={"plugins": ["dann.py"]})
    found = model.predict(pd.DataFrame({"smiles": NEW_MOLECULES})).drop(columns="error")
    pd.testing.assert_frame_equal(found, pd.read_csv("predicted-several.csv")[found.columns], rtol=1e-5)
