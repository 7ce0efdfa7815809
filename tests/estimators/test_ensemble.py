import numpy as np
import pytest
from scipy.special import softmax

from graphshift.errors import UserError
from graphshift.estimators.ensemble import Ensemble
from graphshift.study.records import PREDICTIONS, find_record
from graphshift.study.selection import select_study
from graphshift.tensor_files import read_tensors
from tests.projects import plan_with, run_all

THREE = {"studies/tiny/methods": ["erm", "cvg", "ensemble"]}


def test_it_predicts_the_mean_of_its_members_probabilities(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_all(study := plan_with(THREE).study)
    erm, cvg, both = (softmax(read_tensors(run.folder / PREDICTIONS)[0]["test.logits"], 1) for run in study.runs)
    np.testing.assert_allclose(both, (erm + cvg) / 2, atol=1e-6)


def test_it_diverges_with_a_member_and_names_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_all(study := plan_with(THREE | {"methods/cvg/training/lr": 1e30}).study)
    assert "cvg seed 0 diverged" in find_record(study.runs[2].folder, "evaluate").details["divergence"]


def test_the_networks_together_weigh_as_much_as_the_forest():
    assert Ensemble.weights([False, True, True]) == [0.5, 0.25, 0.25]


def test_its_key_follows_its_members():
    before, after = (plan_with(THREE | {"methods/cvg/beta_r": beta}).study.cells for beta in (1, 2))
    assert [a.folder == b.folder for a, b in zip(before, after, strict=True)] == [True, False, False]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"studies/tiny/methods": ["erm", "ensemble"]}, "two or more other methods"),
        ({"studies/tiny/tuning/trials": 2}, "cannot be part of a tuned study"),
        ({"methods/ensemble/members": ["erm", "cvgg"]}, "Did you mean 'cvg'"),
    ],
)
def test_an_impossible_ensemble_is_refused(changes, message):
    with pytest.raises(UserError, match=message):
        select_study(plan_with(THREE | changes).study, {})
