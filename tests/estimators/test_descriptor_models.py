"""The Gaussian process and the boosted trees, against scikit-learn, SciPy and RDKit."""

import numpy as np
import pytest
from rdkit import Chem
from rdkit.Chem import Descriptors as RDKitDescriptors
from rdkit.Chem import rdReducedGraphs
from scipy.optimize import approx_fprime
from scipy.stats import multivariate_normal
from sklearn.gaussian_process.kernels import Matern

from graphshift.estimators.boosting import Boosting, inputs_of
from graphshift.estimators.gp import GaussianProcess, _features_of
from graphshift.estimators.kernel import COUNTED, Basis, Kernel
from graphshift.features.attaching import graphs_with
from graphshift.features.descriptors import Descriptors
from graphshift.graphs.schema import Schema
from graphshift.graphs.store import Graph, GraphStore
from graphshift.inputs.describing import NAMES, described
from graphshift.scoring.outputs import log_probabilities
from graphshift.settings.shared import ModelSettings, TrainingSettings
from tests.spellings import AWKWARD
from tests.toys import CPU
from tests.user_files import molecules

SMILES = [*molecules(50), *AWKWARD, "C", "[Na+].[Cl-]"]
TRAIN = np.arange(0, len(SMILES), 2)


@pytest.fixture(scope="module")
def features():
    return Descriptors.from_smiles(SMILES)


@pytest.fixture(scope="module")
def amounts(features):
    return features.arrays["descriptors"][:, NAMES.index("TPSA")] + np.random.default_rng(0).normal(0, 5, len(SMILES))


def labelled(features, y, classes=""):
    schema = Schema(classes=tuple(classes), metric="accuracy" if classes else "rmse", molecules=True)
    store = GraphStore.in_memory(schema, [Graph(np.ones((1, 1)), np.empty((2, 0)), each) for each in y])
    return graphs_with(store, CPU, {"descriptors": features})


def fitted(kind, graphs, folder, rows=TRAIN, **settings):
    """As loaded again from its file."""
    model = kind.untrained(kind.name, settings, ModelSettings(), graphs, seed=0)
    model.fit(graphs.subset(rows), None, TrainingSettings(), folder / "unused")
    model.save(folder / "model")
    return kind.load(folder / "model", CPU)


def plain_kernel(features, logs):
    """Written out pair by pair."""
    _, *weights, height, length = np.exp(logs)
    erg, descriptors = features["erg"].astype(float), features["descriptors"].astype(float)
    terms = [
        [
            [
                np.minimum(a, b).sum() / (np.maximum(a, b).sum() or 1) if a.any() or b.any() else 1
                for b in features[name]
            ]
            for a in features[name]
        ]
        for name in COUNTED
    ]
    terms.append([[a @ b / (a @ a + b @ b - a @ b) if a.any() or b.any() else 1 for b in erg] for a in erg])
    return (
        1 + np.tensordot(weights, terms, 1) + height * Matern(length * descriptors.shape[1] ** 0.5, nu=1.5)(descriptors)
    )


def test_the_features_are_rdkits_whatever_was_computed_before(features):
    for at in range(48, len(SMILES)):
        theirs = RDKitDescriptors.CalcMolDescriptors(used := Chem.MolFromSmiles(SMILES[at]), missingVal=np.nan)
        np.testing.assert_allclose(
            features.arrays["descriptors"][at], [theirs[name] for name in NAMES], rtol=1e-6, atol=1e-9
        )
        fresh = rdReducedGraphs.GetErGFingerprint(Chem.MolFromSmiles(SMILES[at]))
        np.testing.assert_allclose(described(used)["erg"], fresh, rtol=1e-6)


def test_the_mean_and_spread_are_those_of_the_textbook(features, amounts, tmp_path):
    model = fitted(GaussianProcess, graphs := labelled(features, amounts), tmp_path)
    k = plain_kernel(_features_of(graphs, model.arrays), logs := model.arrays["0.logs"])
    noise, y = Kernel(logs).noise, amounts[TRAIN]
    solved = np.linalg.solve(k[np.ix_(TRAIN, TRAIN)] + noise * np.eye(len(TRAIN)), k[TRAIN])
    means, spreads = model.estimate(graphs)
    np.testing.assert_allclose(means[:, 0], y.mean() + (y - y.mean()) @ solved, atol=1e-3)
    np.testing.assert_allclose(
        spreads[:, 0], y.std() * np.sqrt(k.diagonal() + noise - (k[TRAIN] * solved).sum(0)), rtol=1e-3
    )
    assert spreads[TRAIN].mean() < spreads[TRAIN + 1].mean()


def test_the_likelihood_is_scipys_and_its_gradient_is_right(features, amounts, tmp_path):
    graphs, rng = labelled(features, amounts), np.random.default_rng(0)
    own = _features_of(graphs, fitted(GaussianProcess, graphs, tmp_path).arrays)
    compared, logs, y = Basis(own).compare(own), rng.normal(-1, 0.5, 7), rng.normal(size=(len(SMILES), 2))
    loss, gradient = Kernel(logs).surprise(compared, y)
    density = multivariate_normal(cov=plain_kernel(own, logs) + Kernel(logs).noise * np.eye(len(y)))
    assert loss + y.size * np.log(2 * np.pi) / 2 == pytest.approx(-density.logpdf(y.T).sum(), rel=1e-5)
    np.testing.assert_allclose(
        gradient, approx_fprime(logs, lambda at: Kernel(at).surprise(compared, y)[0], 1e-6), rtol=1e-3
    )


def test_nystrom_on_every_row_is_exact_and_on_fewer_is_near(features, amounts, tmp_path):
    graphs = labelled(features, amounts)
    exact, every, most = (
        fitted(GaussianProcess, graphs, tmp_path, **settings).predict(graphs)[:, 0]
        for settings in ({}, {"exact_rows": 5}, {"exact_rows": 5, "landmarks": 24})
    )
    np.testing.assert_allclose(every, exact, atol=0.02 * amounts.std())
    assert 0.9 < np.corrcoef(most, exact)[0, 1] < 1


@pytest.mark.parametrize("kind", [GaussianProcess, Boosting])
def test_an_end_point_with_gaps_learns_from_its_own_rows_alone(kind, features, amounts, tmp_path):
    gappy, few = np.where(np.arange(len(SMILES)) % 3, amounts, np.nan), {"trees": 20} if kind is Boosting else {}
    first, second = (
        fitted(kind, graphs := labelled(features, np.column_stack([other, gappy])), tmp_path, **few).predict(graphs)
        for other in (amounts, amounts[::-1])
    )
    np.testing.assert_allclose(first[:, 1], second[:, 1])
    assert np.isfinite(first).all()
    assert np.corrcoef(first[:, 1], amounts)[0, 1] > 0.5


def test_the_stored_trees_predict_as_scikit_learn_does(features, amounts, tmp_path):
    model = fitted(Boosting, graphs := labelled(features, amounts), tmp_path, trees=15, min_leaf=2)
    x, y = inputs_of(graphs, model.arrays), amounts[TRAIN]
    reference = model.grow(x[TRAIN], (y - y.mean()) / y.std()).predict(x)
    np.testing.assert_allclose(model.predict(graphs)[:, 0], y.mean() + y.std() * reference, atol=1e-5)


@pytest.mark.parametrize("kind", [GaussianProcess, Boosting])
@pytest.mark.parametrize("classes", ["ab", "abc"])
def test_classes_are_learnt_as_numbers(kind, classes, features, tmp_path):
    y = np.array(
        [("n" in each.lower()) + (len(classes) > 2) * ("s" in each.lower() or "n" in each.lower()) for each in SMILES]
    )
    few = {"trees": 30, "rate": 0.2, "min_leaf": 2} if kind is Boosting else {}
    logits = fitted(kind, graphs := labelled(features, y, classes), tmp_path, **few).predict(graphs)
    assert np.mean(log_probabilities(logits).argmax(1)[TRAIN + 1] == y[TRAIN + 1]) > 0.85
