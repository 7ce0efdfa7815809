import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, softmax
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression

from graphshift.delivery.assessment import assess
from graphshift.delivery.calibration import Calibration
from graphshift.delivery.choosing import choose_winner
from graphshift.delivery.conformal import reach_of
from graphshift.delivery.skill import constant_outputs, enrichment, skill_of
from graphshift.scoring.metrics import METRICS


def scores(rng, y, signal):
    return (signal * y + rng.normal(size=len(y)))[:, None]


def test_calibration_of_two_classes_equals_scikit_learns_platt_scaling():
    rng = np.random.default_rng(0)
    x = scores(rng, y := rng.integers(2, size=200), 1.5)
    overconfident = LogisticRegression().fit(x, y)
    overconfident.coef_ *= 5
    reference = CalibratedClassifierCV(FrozenEstimator(overconfident), method="sigmoid").fit(x, y)
    logits = overconfident.decision_function(x)[:, None]
    ours = expit(Calibration.fit([logits], y).apply(logits))[:, 0]
    np.testing.assert_allclose(ours, reference.predict_proba(x)[:, 1], atol=1e-4)


def test_calibration_recovers_a_temperature():
    rng = np.random.default_rng(0)
    logits = 2 * rng.normal(size=(5000, 3))
    y = (softmax(logits, 1).cumsum(1) < rng.random((5000, 1))).sum(1)
    assert Calibration.fit([4 * logits], y).scale == pytest.approx(0.25, rel=0.06)


@given(st.integers(0, 1000), st.sampled_from([-50, 0, 1, 50]))
def test_calibration_keeps_the_ranking_and_never_claims_certainty(seed, signal):
    logits = scores(np.random.default_rng(seed), y := np.arange(10) % 2, signal)
    calibrated = Calibration.fit([logits], y).apply(logits)[:, 0]
    assert (np.argsort(calibrated) == np.argsort(logits[:, 0])).all()
    assert np.abs(calibrated).max() < 8


def test_an_ensemble_yields_only_to_a_clear_lead():
    rng, y, auc = np.random.default_rng(0), np.arange(200) % 2, METRICS["roc_auc"]
    ensemble = scores(rng, y, 1)
    clearly = scores(rng, y, 3)
    nudged = ensemble.copy()
    positives = np.flatnonzero(y)[np.argsort(ensemble[y == 1, 0])]
    nudged[positives[[0, 50]], 0] = 9, -9  # one graph is put right, and another made wrong
    assert choose_winner({"a": [nudged], "e": [ensemble]}, y, auc, None).winner == "a"
    assert choose_winner({"a": [nudged], "e": [ensemble]}, y, auc, "e").winner == "e"
    assert choose_winner({"a": [clearly], "e": [ensemble]}, y, auc, "e").winner == "a"


def test_the_lowest_error_wins_a_regression():
    y = np.arange(20.0)
    outputs = {"far": [y[:, None] + 2], "near": [y[:, None] + 1]}
    assert choose_winner(outputs, y, METRICS["rmse"], "far").winner == "near"


def test_error_is_reported_by_thirds_of_novelty():
    novelty = np.arange(9) / 10
    found = assess([novelty[:, None]], np.zeros(9), novelty, None)
    assert [(band["graphs"], round(band["error"], 6)) for band in found["bands"]] == [(3, 0.1), (3, 0.4), (3, 0.7)]
    assert found["trend"]["correlation"] == pytest.approx(1)
    assert "trend" not in assess([novelty[:, None]], np.zeros(9), np.zeros(9), None)


def test_a_calibration_from_few_graphs_claims_little_however_far_the_output():
    logits = scores(np.random.default_rng(0), y := np.arange(8) % 2, 4)
    far = expit(Calibration.fit([logits], y).hedged(y).apply(np.array([[-500.0], [0], [1], [500]])))[:, 0]
    assert far[[0, -1]] == pytest.approx([1 / 18, 17 / 18])
    assert (np.diff(far) > 0).all()


def test_intervals_cover_as_often_as_conformal_prediction_promises():
    rng, covered = np.random.default_rng(0), []
    for _ in range(2000):
        spread = rng.uniform(0.5, 3, 25)
        y = spread * rng.standard_t(3, 25)
        covered.append(abs(y[-1]) <= reach_of(y[:-1], [np.zeros(24)], [spread[:-1]]) * spread[-1])
    assert np.mean(covered) == pytest.approx(23 / 25, abs=0.015)  # ceil(0.9 (n + 1)) / (n + 1)


@pytest.mark.parametrize("metric", ["rmse", "roc_auc"])
def test_a_guess_is_seldom_clearly_better_than_a_constant(metric):
    rng, y = np.random.default_rng(0), np.arange(12) % 2 * (1.0 if metric == "rmse" else 1)
    constant = constant_outputs(y, 0 if metric == "rmse" else 2)

    def is_clear(signal):
        return skill_of(
            metric, y, [0.5 + 0.1 * scores(rng, y - 0.5, signal)], constant, np.arange(12)
        ).is_clearly_better

    assert np.mean([is_clear(0) for _ in range(100)]) < 0.1
    assert is_clear(8)


def test_enrichment_counts_the_hits_at_the_top_and_shares_ties():
    y, ranks = (np.arange(200) < 10).astype(int), -np.arange(200.0)[:, None]
    assert [(each["graphs"], each["hits"], each["factor"]) for each in enrichment(y, [ranks])] == [
        (2, 2, 20),
        (20, 10, 10),
    ]
    assert [each["factor"] for each in enrichment(y, [0 * ranks])] == pytest.approx([1, 1])
