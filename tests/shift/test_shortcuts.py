import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.metrics import roc_auc_score, root_mean_squared_error

from graphshift.scoring.metrics import METRICS
from graphshift.shift.shortcuts import score_cue

PARTS = {"train": np.arange(300), "test": np.arange(300, 600)}
TRAIN, TEST = PARTS.values()


def scored(cue, y, classes, metric):
    return score_cue("size", np.asarray(cue, float), y, classes, PARTS, METRICS[metric])


@given(st.integers(0, 99), st.sampled_from([-1, 1]))
def test_a_ranking_is_scikit_learns_roc_auc_of_the_cue_with_the_sign_of_training(seed, sign):
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=600)
    cue = rng.integers(10, size=600) + 3 * sign * y * np.repeat([1, -1], 300)
    found = scored(cue, y, 2, "roc_auc")
    for part, ids in PARTS.items():
        assert found.scores[part] == pytest.approx(roc_auc_score(y[ids], sign * cue[ids]))
        assert found.reversed_scores[part] == pytest.approx(roc_auc_score(y[ids], -sign * cue[ids]))
        assert found.evidence[part] == pytest.approx(sign * stats.spearmanr(cue[ids], y[ids])[0] * 299**0.5)
    assert found.parts_against == ["test"]


def test_classes_that_take_turns_along_the_cue_are_found_in_any_order_and_with_any_shares():
    y = np.tile(np.repeat([2, 0, 1], [50, 150, 100]), 2)
    found = scored(np.concatenate([np.arange(300), np.arange(300)]), y, 3, "accuracy")
    assert found.scores == {"train": 1, "test": 1}
    assert found.reversed_scores["test"] == pytest.approx(100 / 300)  # class 0 has 100 to 250, and had 50 to 200
    assert not found.parts_against


def test_a_regression_gets_scikit_learns_line():
    rng = np.random.default_rng(0)
    cue = rng.integers(30, size=600)
    y = 5 - 0.2 * cue + rng.normal(size=600)
    line, found = LinearRegression().fit(cue[TRAIN, None], y[TRAIN]), scored(cue, y, 0, "rmse")
    estimates = line.predict(cue[TEST, None])
    assert found.scores["test"] == pytest.approx(root_mean_squared_error(y[TEST], estimates))
    assert found.reversed_scores["test"] == pytest.approx(
        root_mean_squared_error(y[TEST], 2 * y[TRAIN].mean() - estimates)
    )
    assert min(found.evidence.values()) > 10


def test_each_end_point_gets_its_own_sign_and_gaps_do_not_count():
    cue = np.tile(np.arange(300), 2)
    y = np.column_stack([cue > 100, cue < 200]).astype(int)
    y[::3, 0] = y[1::3, 1] = -1
    assert scored(cue, y, 2, "roc_auc").scores == {"train": 1, "test": 1}


def test_chance_and_a_constant_cue_are_no_flip():
    rng = np.random.default_rng(0)
    assert not any(scored(rng.random(600), rng.integers(3, size=600), 3, "accuracy").parts_against for _ in range(100))
    constant = scored(np.ones(600), np.arange(600) % 2, 2, "roc_auc")
    assert constant.scores == constant.reversed_scores == {"train": 0.5, "test": 0.5}
    assert not constant.parts_against
