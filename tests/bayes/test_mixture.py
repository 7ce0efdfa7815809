import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse, stats
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import BayesianGaussianMixture
from sklearn.model_selection import GridSearchCV

from graphshift.bayes import DirichletProcessMixture, PredictiveDensity, mixture_variational
from graphshift.bayes.mixture import INFERENCE
from graphshift.errors import UserError
from graphshift.tensor_files import read_tensors, write_tensors

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
every_inference = pytest.mark.parametrize("inference", INFERENCE)
CENTRES = np.array([[0, 0], [9, 0], [3, 10]])
COVARIANCES = np.array([[[1, 0.8], [0.8, 1]], [[0.5, 0], [0, 2]], [[2, -0.9], [-0.9, 1]]])
WEIGHTS = [0.5, 0.3, 0.2]
NUMBERS = st.floats(-1e9, 1e9, width=32, allow_subnormal=False)  # a training test may have switched subnormals off


def blobs(count, seed=0):
    rng = np.random.default_rng(seed)
    labels = rng.choice(3, count, p=WEIGHTS)
    noise = np.linalg.cholesky(COVARIANCES)[labels] @ rng.normal(size=(count, 2, 1))
    return CENTRES[labels] + noise[:, :, 0], labels


def fit(points, inference="variational", **settings):
    sweeps = {} if inference == "variational" else {"max_iter": 40}
    return DirichletProcessMixture(inference, **{"random_state": 0, **sweeps, **settings}).fit(points)


@pytest.mark.parametrize("inference", ["gibbs", "collapsed", "variational"])
def test_it_finds_the_clusters_their_shapes_and_their_density(inference):
    (points, labels), (new, new_labels) = blobs(900), blobs(500, seed=1)
    mixture = fit(points, inference, max_iter=400)
    assert mixture.n_clusters_ == 3
    assert np.mean(mixture.labels_ == labels) > 0.99  # numbered from the largest
    assert np.mean(mixture.predict(new) == new_labels) > 0.99
    np.testing.assert_allclose(mixture.weights_, WEIGHTS, atol=0.04)
    np.testing.assert_allclose(mixture.means_, CENTRES, atol=0.25)
    np.testing.assert_allclose(mixture.covariances_, COVARIANCES, atol=0.45)
    parts = zip(WEIGHTS, CENTRES, COVARIANCES, strict=True)
    truth = sum(weight * stats.multivariate_normal(*shape).pdf(new) for weight, *shape in parts)
    assert mixture.score(new) == pytest.approx(np.log(truth).mean(), abs=0.04)


def test_a_sampler_opens_more_clusters_than_it_has_room_for():
    points = 100 * np.arange(40.0)[:, None]
    for inference in ("urn", "collapsed"):
        settings = {"covariance_prior": 1, "mean_precision_prior": 1e-7, "variance_floor": 0, "concentration": 1e9}
        assert fit(points, inference, initial_clusters=1, max_iter=1, **settings).n_clusters_ > 30


@pytest.mark.filterwarnings("error")
def test_the_urn_alone_warns_that_it_cannot_mix_on_many_points():
    points = np.random.default_rng(0).normal(size=(51, 2))
    with pytest.warns(ConvergenceWarning, match="these are 51. Set `inference` to 'collapsed'"):
        fit(points, "urn", max_iter=2)
    fit(points[:50], "urn", max_iter=2)
    fit(points, "gibbs", max_iter=2)


def test_the_variational_fixed_point_is_scikit_learns():
    rng = np.random.default_rng(0)
    points = np.vstack([rng.normal(size=(600, 2)), rng.normal((3.5, 1), (1, 0.5), size=(300, 2))])  # they overlap
    prior = {"mean_prior": [1, 1], "mean_precision_prior": 0.5, "covariance_prior": np.array([[2, 0.5], [0.5, 1]])}
    prior |= {"degrees_of_freedom_prior": 4, "tol": 1e-12, "max_iter": 2000, "random_state": 0}
    ours = fit(points, concentration=1, variance_floor=0.05, initial_clusters=2, **prior)
    theirs = BayesianGaussianMixture(n_components=2, weight_concentration_prior=1, reg_covar=0.05, **prior).fit(points)
    order = np.argsort(-theirs.weights_)
    # Their responsibilities leave out the floor's term, which is why this is not closer.
    np.testing.assert_allclose(ours.means_, theirs.means_[order], atol=0.05)
    ours.set_params(variance_floor=0).fit(points)
    theirs.set_params(reg_covar=0, init_params="k-means++").fit(points)
    order = np.argsort(-theirs.weights_)
    np.testing.assert_allclose(ours.means_, theirs.means_[order], atol=1e-3)
    np.testing.assert_allclose(ours.covariances_, theirs.covariances_[order], atol=1e-3)


@given(st.integers(0, 1000), st.integers(1, 4), st.sampled_from([0, 0.3]), st.sampled_from([None, 0.5, 5.0]))
def test_the_variational_bound_never_falls(seed, features, floor, concentration):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(80, features)) + 3 * rng.integers(3, size=(80, 1))
    trace = fit(points, variance_floor=floor, concentration=concentration, tol=1e-6, random_state=seed).trace_
    assert np.diff(trace["objective"]).min() > -10 * mixture_variational.EMPTY


def test_large_data_goes_in_blocks_to_the_same_result(monkeypatch):
    points, _ = blobs(300)
    whole = fit(points)
    monkeypatch.setattr(mixture_variational, "PRODUCTS_AT_ONCE", 1)
    monkeypatch.setattr(mixture_variational, "PRODUCTS_KEPT", 1)
    np.testing.assert_allclose(fit(points).trace_["objective"], whole.trace_["objective"])


@every_inference
def test_the_density_integrates_to_one(inference):
    mixture = fit(blobs(40)[0][:, :1], inference)
    grid = np.linspace(-200, 200, 8001)
    assert np.exp(mixture.score_samples(grid[:, None])).sum() * 0.05 == pytest.approx(1, abs=1e-3)


@every_inference
@pytest.mark.parametrize(("scale", "offset"), [((1e-9, 1e12), (0, 0)), ((1, 1), (1e6, -1e3))])
def test_the_units_do_not_matter(inference, scale, offset):
    points, _ = blobs(60)
    plain, moved = fit(points, inference), fit(points * scale + offset, inference)
    np.testing.assert_array_equal(plain.labels_, moved.labels_)
    assert moved.score(points * scale + offset) == pytest.approx(plain.score(points) - np.log(scale).sum(), abs=1e-4)


def test_counts_need_the_floor_and_get_one_by_default():
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=3000)
    counts = np.column_stack([rng.binomial(3, 0.5, 3000), rng.poisson(20 + 60 * labels)])
    assert adjusted_rand_score(labels, fit(counts).labels_) > 0.95
    assert adjusted_rand_score(labels, fit(counts, variance_floor=0).labels_) < 0.5


@pytest.mark.parametrize("inference", ["collapsed", "variational"])
def test_more_clusters_mean_a_higher_concentration(inference):
    rng = np.random.default_rng(0)
    few, many = (rng.normal(size=(240, 1)) + 50 * rng.integers(k, size=(240, 1)) for k in (2, 12))
    settings = {"covariance_prior": 1, "mean_precision_prior": 1e-5, "initial_clusters": 30}
    low, high = (np.mean(fit(x, inference, **settings).trace_["concentration"][-3:]) for x in (few, many))
    assert high > 1.5 * low


@every_inference
def test_the_density_survives_a_file_of_arrays(inference, tmp_path):
    points, _ = blobs(50)
    mixture = fit(points, inference)
    write_tensors(tmp_path / "density", mixture.density_.arrays())
    density = PredictiveDensity(**read_tensors(tmp_path / "density")[0])
    np.testing.assert_allclose(density.score_samples(points), mixture.score_samples(points))
    with pytest.raises(UserError, match="1 columns, and the mixture was fitted on 2"):
        density.score_samples(points[:, :1])


@every_inference
def test_a_clone_repeats_the_fit_and_another_seed_does_not(inference):
    points, _ = blobs(50)
    mixture = fit(points, inference)
    again, other = clone(mixture).fit(points), clone(mixture).set_params(random_state=1).fit(points)
    assert mixture.trace_["objective"].tolist() == again.trace_["objective"].tolist()
    assert mixture.trace_["objective"][0] != other.trace_["objective"][0]
    assert {len(values) for values in mixture.trace_.values()} == {mixture.n_iter_}


def test_scikit_learns_tools_can_tune_it():
    table = pd.DataFrame(blobs(150)[0], columns=["a", "b"])
    search = GridSearchCV(DirichletProcessMixture(random_state=0), {"initial_clusters": [1, 10]}, cv=2).fit(table)
    assert search.best_params_ == {"initial_clusters": 10}
    with pytest.raises(UserError, match="same order"):
        search.predict(table[["b", "a"]])
    with pytest.raises(NotFittedError):
        DirichletProcessMixture().predict(table)


def test_more_starts_keep_the_best():
    points = np.random.default_rng(0).uniform(size=(300, 2))
    bounds = [fit(points, n_init=starts).trace_["objective"][-1] for starts in range(1, 6)]
    assert bounds == sorted(bounds)
    assert bounds[0] < bounds[-1]


def test_stopping_early_warns():
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        assert fit(blobs(100)[0], max_iter=2).converged_ is False


@every_inference
@pytest.mark.parametrize("points", [[[3.0, -1.0]], [[0.1, 0.0]] * 30], ids=["one point", "one point repeated"])
def test_a_single_point_is_one_cluster(inference, points):
    mixture = fit(points, inference)
    assert mixture.n_clusters_ == 1
    near, far = mixture.score_samples([points[0], [40, 40]])
    assert near > far > -np.inf


@pytest.mark.parametrize("inference", ["collapsed", "variational"])
@pytest.mark.parametrize(
    "widen",
    [
        lambda x: np.column_stack([x, np.full(len(x), 0.1)]),
        lambda x: np.column_stack([x, x @ [1, 2]]),
        lambda x: np.repeat(x[::2], 2, axis=0),
    ],
    ids=["constant column", "dependent column", "repeated points"],
)
def test_singular_data_keeps_its_clusters(inference, widen):
    points, labels = blobs(200)
    order = np.argsort(labels)
    assert adjusted_rand_score(labels[order], fit(widen(points[order]), inference, max_iter=200).labels_) > 0.95


@given(
    arrays(float, st.tuples(st.integers(1, 8), st.integers(1, 10)), elements=NUMBERS),
    st.sampled_from(INFERENCE),
    st.sampled_from([None, 0]),
)
def test_any_finite_table_gets_labels_and_a_finite_density(points, inference, floor):
    mixture = fit(points, inference, variance_floor=floor)
    assert set(mixture.labels_) == set(range(mixture.n_clusters_))
    assert set(mixture.predict(points)) <= set(mixture.labels_)
    assert np.isfinite(mixture.score_samples(points)).all()
    assert np.isfinite(mixture.trace_["objective"]).all()


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ([[0, 1], [2, np.nan]], "NaN or infinity, first in row 1, column 1"),
        ([[np.inf]], "NaN or infinity"),
        ([1, 2, 3], "Reshape"),
        (np.empty((0, 2)), "empty"),
        ([["a", "b"]], "real numbers"),
        ([[1, 2], [3]], "real numbers"),
        (sparse.eye(3), "toarray"),
        ([[0, 1e200], [1, -1e200]], "Column 1 .* Rescale"),
    ],
)
def test_bad_data_is_refused_with_its_cause(points, message):
    with pytest.raises(UserError, match=message):
        fit(points)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"inference": "colapsed"}, "Did you mean 'collapsed'"),
        ({"concentration": -1}, "concentration"),
        ({"concentration_prior": 1}, "shape and rate"),
        ({"max_iter": 0}, "max_iter"),
        ({"variance_floor": -1}, "negative"),
        ({"variance_floor": [1, 2, 3]}, "each of X's 2 columns"),
        ({"degrees_of_freedom_prior": 1}, "exceed 1"),
        ({"covariance_prior": [[1, 2], [2, 1]]}, "positive definite"),
        ({"covariance_prior": 0}, "positive definite"),
        ({"covariance_prior": 1e-20}, "too small"),
    ],
)
def test_bad_settings_are_refused_with_their_cause(settings, message):
    with pytest.raises(ValueError, match=message):
        fit(blobs(10)[0], **settings)
