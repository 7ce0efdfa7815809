"""Each metric, alone, over several end points and resampled, against scikit-learn."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from graphshift.errors import UserError
from graphshift.scoring import bootstrap
from graphshift.scoring.metrics import METRICS
from graphshift.study.records import find_record, read_history
from graphshift.tensor_files import read_tensors
from tests.molecules import write_molecules
from tests.projects import plan_with, run_all

REFERENCES = {
    "accuracy": lambda y, scores, **weights: metrics.accuracy_score(y, scores > 0, **weights),
    "roc_auc": metrics.roc_auc_score,
    "average_precision": metrics.average_precision_score,
    "rmse": metrics.root_mean_squared_error,
    "mae": metrics.mean_absolute_error,
}


def with_gaps(name, seed):
    """Three end points with tied scores. If they are classes, the last has only one."""
    rng = np.random.default_rng(seed)
    y, is_gap = rng.integers(2, size=(40, 3)), rng.random((40, 3)) < 0.2
    y[:2], y[:, 2], is_gap[:2] = [[0], [1]], 0, False
    return np.where(is_gap, -1 if METRICS[name].higher_is_better else np.nan, y), (y + rng.normal(size=y.shape)).round(
        1
    )


def reference(name, y, scores, weights):
    known = [np.flatnonzero((y[:, at] >= 0) & (weights > 0)) for at in range(2 if METRICS[name].ranks else 3)]
    return np.mean(
        [REFERENCES[name](y[rows, at], scores[rows, at], sample_weight=weights[rows]) for at, rows in enumerate(known)]
    )


@pytest.mark.parametrize("name", METRICS)
@given(seed=st.integers(0, 999))
def test_a_score_is_the_mean_over_the_end_points_that_have_one_and_so_is_a_resamples(name, seed):
    y, scores = with_gaps(name, seed)
    assert METRICS[name].compute(y, scores) == pytest.approx(reference(name, y, scores, np.ones(40)))
    counts = np.random.default_rng(seed).integers(3, size=40) + (np.arange(40) < 2)
    resampled = bootstrap._scorer(name, y, [scores])(counts[:, None].astype(np.int32))
    assert resampled.item() == pytest.approx(reference(name, y, scores, counts))


def test_a_chosen_metric_chooses_the_epoch_and_moves_the_runs_but_not_the_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_molecules(tmp_path / "assay.csv", "binary", count=100)
    data = {"base": "file", "path": "assay.csv", "target": "y"}
    studies = [
        plan_with({"datasets/motifs": data | chosen, "studies/tiny/methods": ["erm"]}).study
        for chosen in ({}, {"metric": "roc_auc"}, {"metric": "accuracy"})
    ]
    usual, same, other = (study.runs[0] for study in studies)
    assert usual.folder == same.folder != other.folder
    assert usual.cell.dataset.split_folder == other.cell.dataset.split_folder
    run_all(studies[2])
    stored = read_tensors(other.folder / "validation.safetensors")[0]
    best = max(line["val"] for line in read_history(other.folder))
    assert (
        best
        == find_record(other.folder, "train").metrics["val"]
        == REFERENCES["accuracy"](stored["val.y"], stored["val.logits"])
    )


@pytest.mark.parametrize(("metric", "message"), [("mae", "MAE scores a regression"), ("roc_auc", "needs two classes")])
def test_a_metric_that_does_not_suit_the_data_is_refused(metric, message):
    with pytest.raises(UserError, match=f"datasets.motifs: .*{message}"):
        plan_with({"datasets/motifs/metric": metric})
