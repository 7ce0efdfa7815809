import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, roc_auc_score

from graphshift.datasets.spmotif import SPMotif
from graphshift.errors import UserError
from graphshift.estimators.neural import NeuralModel
from graphshift.graphs.graph_set import GraphSet
from graphshift.graphs.store import GraphStore
from graphshift.stages.choose import choose
from graphshift.stages.evaluate import evaluate
from graphshift.stages.train import train
from graphshift.study.records import CHECKPOINT, MODEL, PREDICTIONS, find_record, read_history
from graphshift.study.tuning import choice_folder, with_winners
from graphshift.tensor_files import read_tensors
from tests.projects import build_data, plan_with, run_all
from tests.toys import CPU

TUNED = {"studies/tiny/tuning/trials": 4, "studies/tiny/training/epochs": 4}


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_run_folder_tells_the_whole_story():
    study = plan_with().study
    run_all(study)
    folder = study.runs[1].folder
    history, trained, evaluated = read_history(folder), find_record(folder, "train"), find_record(folder, "evaluate")
    assert [(line["epoch"], line["steps"]) for line in history] == [(1, 2), (2, 2)]
    assert {"train_seconds", "supervision", "regularisation", "generation", "val"} < set(history[0])
    assert trained.metrics["val"] == history[trained.metrics["best_epoch"] - 1]["val"]
    assert trained.params["settings"]["nodes"] == 5
    predictions, _ = read_tensors(folder / PREDICTIONS)
    assert evaluated.metrics["test"] == accuracy_score(predictions["test.y"], predictions["test.logits"].argmax(1))


def test_the_motif_score_equals_scikit_learns():
    study = plan_with({"studies/tiny/methods": ["dir"]}).study
    run_all(study)
    store, folder = GraphStore(study.datasets[0].folder), study.runs[0].folder
    test = store.ids_in("test")
    scores = NeuralModel.load(folder / MODEL, CPU).explain(GraphSet(store, CPU).subset(test))["edge_scores"]
    truth = store["edge.motif"][store["edge_ptr"][test[0]] : store["edge_ptr"][test[-1] + 1]]
    assert find_record(folder, "evaluate").metrics["motif_auc"] == pytest.approx(roc_auc_score(truth, scores), abs=1e-3)


def test_a_diverged_run_is_recorded_with_its_term_and_no_score():
    study = plan_with({"methods/cvg/beta_r": 1e300}).study
    run_all(study)
    sound, diverged = (find_record(run.folder, "evaluate") for run in study.runs)
    assert (sound.status, diverged.status) == ("finished", "diverged")
    assert "'regularisation'" in diverged.details["divergence"]
    assert "test" not in diverged.metrics


@pytest.mark.parametrize(("file", "stage"), [(CHECKPOINT, train), (MODEL, evaluate)])
def test_a_damaged_file_is_refused_by_name(file, stage):
    study = plan_with({"studies/tiny/methods": ["erm"]}).study
    run_all(study)
    path = study.runs[0].folder / file
    path.write_bytes(path.read_bytes()[:-8])
    with pytest.raises(UserError, match=f"{file} is damaged"):
        stage(study.runs[0])


def test_a_gpu_that_cannot_be_used_is_reported(monkeypatch, capsys):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    study = plan_with().study
    build_data(study)
    provenance = train(study.runs[0]).provenance
    assert (provenance["device"], provenance["gpu_unusable"]) == ("cpu", True)
    assert "WARNING: this job was given a GPU" in capsys.readouterr().err


def tune_and_evaluate():
    study = plan_with(TUNED).study
    build_data(study)
    for trial in study.trials:
        train(trial)
    choose(study, choice_folder(study))
    return study, with_winners(study), [evaluate(run) for run in with_winners(study).runs]


def test_the_best_trial_on_validation_wins_and_no_other_is_evaluated():
    study, chosen, _ = tune_and_evaluate()
    for cell in chosen.cells:
        scores = {trial.folder: find_record(trial.run(0).folder, "train").metrics["val"] for trial in cell.trials}
        assert scores[cell.folder] == max(scores.values())
        assert find_record(choice_folder(study), "choose").metrics[f"motifs/{cell.method}/val"] == scores[cell.folder]
    assert {path.parent for path in Path("runs").rglob("evaluate.json")} == {run.folder for run in chosen.runs}


def test_changing_the_test_labels_changes_no_choice_of_epoch_or_setting(monkeypatch):
    def choices(chosen):
        trials = [find_record(trial.folder, "train").metrics["best_epoch"] for trial in chosen.trials]
        return [cell.drawn for cell in chosen.cells], trials, [(run.folder / MODEL).read_bytes() for run in chosen.runs]

    def test_labels(chosen):
        return read_tensors(chosen.runs[0].folder / PREDICTIONS)[0]["test.y"]

    _, chosen, _ = tune_and_evaluate()
    before, labels = choices(chosen), test_labels(chosen)
    shutil.rmtree("runs")
    honest = SPMotif.graphs

    def relabelled(*arguments):
        return (replace(g, y=(g.y + 1) % 3) if "test" in g.part else g for g in honest(*arguments))

    monkeypatch.setattr(SPMotif, "graphs", relabelled)
    _, chosen, _ = tune_and_evaluate()
    assert np.all(test_labels(chosen) != labels)
    assert choices(chosen) == before


def test_every_method_gets_the_same_trials_and_a_larger_budget_keeps_them():
    small, large = (plan_with(TUNED | {"studies/tiny/tuning/trials": count}).study for count in (3, 6))
    assert [len(cell.trials) for cell in large.cells] == [6, 6]
    assert [cell.trials[:3] for cell in large.cells] == [cell.trials for cell in small.cells]
    erm, cvg = ([trial.training["lr"] for trial in cell.trials] for cell in large.cells)
    assert erm == cvg
    assert len(set(erm)) == 6
    assert large.cells[0].trials[0].folder == plan_with({"studies/tiny/training/epochs": 4}).study.cells[0].folder


def test_the_search_leaves_a_variants_own_settings_alone():
    changes = {"methods/ablated": {"base": "cvg", "beta_r": 0}, "studies/tiny/methods": ["cvg", "ablated"]}
    cvg, ablated = plan_with(TUNED | changes).study.cells
    assert len({trial.settings["beta_r"] for trial in cvg.trials}) == 4
    assert {trial.settings["beta_r"] for trial in ablated.trials} == {0}


def test_a_cell_has_no_winner_until_all_its_trials_have_ended_and_a_diverged_one_never_wins():
    study = plan_with({"studies/tiny/tuning/trials": 2, "methods/cvg/beta_r": 1e300}).study
    build_data(study)
    for trial in study.trials[1:]:
        train(trial)
    erm, cvg = with_winners(study).cells
    assert not erm.is_chosen
    assert cvg.folder == cvg.trials[1].folder
