import numpy as np
import pytest

from graphshift.estimators.forest import Forest
from graphshift.graphs.graph_set import GraphSet
from graphshift.graphs.store import GraphStore
from graphshift.scoring.outputs import log_probabilities
from graphshift.settings.shared import ModelSettings, TrainingSettings
from tests.molecules import TARGETS, study_of, write_molecules
from tests.projects import build_data, plan_with
from tests.toys import CPU


@pytest.mark.parametrize("kind", TARGETS)
def test_the_stored_arrays_predict_as_scikit_learn_does(kind, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_molecules(tmp_path / "a.csv", kind, count=90)
    build_data(study := plan_with(study_of("a.csv", ["forest"])).study)
    graphs = GraphSet(GraphStore(study.datasets[0].folder), CPU)
    # Without the first class, so that scikit-learn's columns and ours differ.
    train = graphs.subset(np.flatnonzero(graphs.labels[:60] > (0 if kind == "classes" else -1)))

    forest = Forest.untrained("forest", {"trees": 10}, ModelSettings(), train, seed=3)
    forest.fit(train, None, TrainingSettings(), tmp_path / "unused")
    forest.save(tmp_path / "forest")
    ours = Forest.load(tmp_path / "forest", CPU).predict(graphs)

    reference, x = forest.grow(train.note("fingerprint"), train.labels), graphs.note("fingerprint")
    if kind == "regression":
        np.testing.assert_allclose(ours[:, 0], reference.predict(x))
    else:
        votes = np.full((len(x), len(study.datasets[0].classes)), 0.5)
        votes[:, reference.classes_] += 10 * reference.predict_proba(x)
        np.testing.assert_allclose(np.exp(log_probabilities(ours)), votes / votes.sum(1, keepdims=True), atol=1e-6)


def test_graphs_without_fingerprints_are_refused():
    assert "needs fingerprints" in plan_with({"studies/tiny/methods": ["forest"]}).study.cells[0].objection
