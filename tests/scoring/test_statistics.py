import numpy as np
import pytest
from scipy import stats

from graphshift.scoring.statistics import (
    ALPHA,
    Difference,
    against_reference,
    difference,
    estimate,
    leaders,
    ranks,
    with_holm,
)


def estimates(**scores):
    return {name: estimate(values) for name, values in scores.items()}


@pytest.mark.parametrize("n", [2, 3, 10])
def test_estimates_and_welchs_test_agree_with_scipy(n):
    rng = np.random.default_rng(n)
    a, b = rng.normal(0.6, 0.01, n).tolist(), rng.normal(0.57, 0.03, n).tolist()
    assert (estimate(a).mean, estimate(a).sd) == pytest.approx((np.mean(a), np.std(a, ddof=1)))
    assert estimate(a).interval == pytest.approx(stats.t.interval(0.95, n - 1, np.mean(a), stats.sem(a)))
    found, expected = difference(estimate(a), estimate(b)), stats.ttest_ind(a, b, equal_var=False)
    assert found.p == pytest.approx(expected.pvalue)
    assert found.interval == pytest.approx(tuple(expected.confidence_interval()))


def test_unequal_seeds_take_the_smaller_sides_degrees_of_freedom():
    a, b = [0.70, 0.71, 0.73], [0.6, 0.65, 0.62, 0.58, 0.66]
    welch = stats.ttest_ind(a, b, equal_var=False)
    assert difference(estimate(a), estimate(b)).p == pytest.approx(2 * stats.t.sf(welch.statistic, 2))


@pytest.mark.parametrize(("n", "m"), [(3, 3), (4, 4), (3, 6)])
def test_without_any_spread_p_is_the_exact_permutation_tests(n, m):
    a, b = [0.1] * n, [0.7] * m
    exact = stats.permutation_test((a, b), lambda x, y: np.mean(x) - np.mean(y), n_resamples=np.inf)
    assert (estimate(a).sd, estimate(a).interval) == (0, None)
    assert difference(estimate(a), estimate(b)) == Difference(pytest.approx(-0.6), None, pytest.approx(exact.pvalue))
    assert difference(estimate(a), estimate([0.1] * m)).p == 1


def test_one_seed_gives_no_spread_no_test_and_no_leader():
    column = estimates(a=[0.5, 0.51, 0.52], b=[0.3, 0.31, 0.32], lucky=[0.9])
    assert (column["lucky"].sd, column["lucky"].interval) == (None, None)
    assert against_reference(column, "a")["lucky"] == Difference(pytest.approx(0.39))
    assert leaders(column, higher_is_better=True) == []
    assert leaders(column, higher_is_better=False) == ["b"]


def test_holm_steps_down_and_counts_only_what_was_tested():
    family = {"a": 0.01, "b": 0.04, "c": 0.03, "d": 0.005, "untested": None}
    corrected = with_holm({name: Difference(0, p=p) for name, p in family.items()})
    assert [d.p_holm for d in corrected.values()] == pytest.approx([0.03, 0.06, 0.06, 0.02, None])
    assert [d.p_holm for d in with_holm({1: Difference(0, p=0.6), 2: Difference(0, p=0.7)}).values()] == [1, 1]


def test_leaders_are_the_best_and_those_not_told_from_it():
    column = estimates(near=[0.79, 0.81, 0.80], far=[0.40, 0.41, 0.42], best=[0.80, 0.82, 0.81])
    assert leaders(column, higher_is_better=True) == ["best", "near"]
    assert leaders(column, higher_is_better=False) == ["far"]


def test_ranks_agree_with_scipy_and_rounding_breaks_no_tie():
    means = {"a": 0.1 + 0.2, "b": 0.9, "c": 0.3, "d": 0.2}
    assert list(ranks(means, higher_is_better=False).values()) == stats.rankdata([0.3, 0.9, 0.3, 0.2]).tolist()
    assert ranks(means, higher_is_better=True) == {"a": 2.5, "b": 1, "c": 2.5, "d": 4}


def normal(rng, n):
    return rng.normal(0.6, 0.03, n)


def coarse(rng, n):
    """The accuracy on twenty graphs: many ties, and often no spread."""
    return rng.binomial(20, 0.95, n) / 20


def collapsing(rng, n):
    """A fifth of the seeds fall to chance."""
    return np.where(rng.random(n) < 0.2, 1 / 3, rng.normal(0.7, 0.02, n))


def false_alarm_rates(draw, sizes, studies):
    """How often equal methods get any mark against the reference, and how often any of them is not bold."""
    rng, marked, not_bold = np.random.default_rng(0), 0, 0
    for _ in range(studies):
        column = {str(method): estimate(draw(rng, n).tolist()) for method, n in enumerate(sizes)}
        marked += any(d.is_significant for d in against_reference(column, "0").values())
        not_bold += len(leaders(column, higher_is_better=True)) < len(column)
    return marked / studies, not_bold / studies


@pytest.mark.parametrize(
    ("draw", "sizes", "studies"),
    [
        (normal, [3, 3], 4000),
        (normal, [10, 10], 4000),
        (normal, [10, 2], 4000),
        (normal, [10] * 8, 1000),
        (coarse, [3] * 4, 1000),
        (collapsing, [5] * 4, 1000),
    ],
)
def test_equal_methods_are_called_different_at_most_one_time_in_twenty(draw, sizes, studies):
    # Two methods with ten seeds sit at the level itself, so the simulation's own error needs room.
    assert max(false_alarm_rates(draw, sizes, studies)) <= stats.binom.ppf(0.99, studies, ALPHA) / studies


def test_a_real_gap_is_found():
    rng = np.random.default_rng(0)
    columns = [estimates(a=normal(rng, 10).tolist(), b=(normal(rng, 10) + 0.06).tolist()) for _ in range(200)]
    assert np.mean([leaders(column, higher_is_better=True) == ["b"] for column in columns]) > 0.95
