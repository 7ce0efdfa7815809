import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import (
    accuracy_score,
    average_precision_score,
    mean_absolute_error,
    roc_auc_score,
    root_mean_squared_error,
)

from graphshift.scoring import bootstrap as module
from graphshift.scoring.bootstrap import SCORERS, bootstrap, effective_groups, resampled_scores
from graphshift.scoring.metrics import METRICS
from tests.scoring.simulation import WORLDS, coverage

REFERENCES = {
    "accuracy": lambda y, outputs, **weights: accuracy_score(y, outputs > 0, **weights),
    "roc_auc": roc_auc_score,
    "average_precision": average_precision_score,
    "mae": mean_absolute_error,
    "rmse": root_mean_squared_error,
}


@pytest.mark.parametrize("metric", METRICS)
def test_a_resamples_score_is_scikit_learns_with_its_counts_as_weights(metric):
    rng = np.random.default_rng(0)
    y, counts = rng.integers(2, size=40), rng.integers(4, size=(40, 3), dtype=np.int32)
    outputs = rng.normal(size=(2, 40, 1)).round(1)  # with ties
    expected = [[REFERENCES[metric](y, run[:, 0], sample_weight=each) for each in counts.T] for run in outputs]
    np.testing.assert_allclose(SCORERS[metric](y, outputs)(counts), expected)


@pytest.mark.parametrize("most_counts", [module.MOST_COUNTS, 9000])
def test_the_spread_is_the_standard_error_of_paired_graphs_and_copies_add_nothing(most_counts, monkeypatch):
    monkeypatch.setattr(module, "MOST_COUNTS", most_counts)
    rng = np.random.default_rng(0)
    y, shared = rng.integers(3, size=60), rng.normal(size=(60, 3))
    a, b = shared, shared + rng.normal(0, 0.3, shared.shape)
    right_a, right_b = ((each.argmax(1) == y).astype(float) for each in (a, b))
    for copies in (1, 5):
        rows = np.repeat(np.arange(60), copies)
        found = bootstrap("accuracy", y[rows], {"a": [a[rows]], "b": [b[rows]] * 2}, groups=rows)
        assert (found.freedom, len(found.means["a"])) == (59, module.RESAMPLES)
        assert found.draw("a").sd == pytest.approx(stats.sem(right_a), rel=0.06)
        assert found.draw("a", minus="b").sd == pytest.approx(stats.sem(right_a - right_b), rel=0.06)


def test_a_resample_without_the_rare_class_is_left_out():
    y = np.array([1, 0, 0, 0, 0, 0, 0, 0])
    scores = resampled_scores("roc_auc", y, [y[:, None]], np.arange(8))
    assert (scores == 1).all()
    assert scores.shape[1] / module.RESAMPLES == pytest.approx(1 - (7 / 8) ** 8, abs=0.04)


def test_heavy_groups_and_rare_classes_count_as_fewer():
    y = np.repeat([1, 0], [5, 95])
    assert effective_groups("accuracy", y, np.arange(100)) == 100
    assert effective_groups("accuracy", y, np.repeat([0, 1, 2], [80, 10, 10])) == pytest.approx(1 / 0.66)
    assert effective_groups("roc_auc", y, np.arange(100)) == pytest.approx(4 / (1 / 5 + 1 / 95))


@pytest.mark.parametrize("seeds", [3, 10])
@pytest.mark.parametrize(
    "world",
    [
        "Accuracy; seeds and graphs both matter",
        "ROC-AUC near 92%, with 30 positives",
        "RMSE",
        "Accuracy; uneven groups",
    ],
)
def test_intervals_cover_about_95_percent_where_seeds_alone_do_not(world, seeds, monkeypatch):
    monkeypatch.setattr(module, "RESAMPLES", 60)
    mean, difference, mean_over_seeds, _ = coverage(WORLDS[world], seeds, 500)
    assert 0.92 <= mean <= 0.98  # three standard errors of the simulation
    assert 0.92 <= difference <= 0.98
    assert mean_over_seeds < 0.92
