import json
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from graphshift.cli.main import app
from graphshift.datasets.spmotif import SPMotif
from graphshift.keys import identities
from graphshift.methods.erm import ERM
from graphshift.planning.forecast import forecast
from graphshift.planning.pruning import size_of
from graphshift.planning.samples import sample_of
from graphshift.planning.stand_ins import SHAPES, random_store, store_of
from graphshift.study.records import find_record
from tests.molecules import study_of, write_molecules
from tests.projects import build_data, params_with, plan_with, run_all


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def reasons(changes=None):
    return {cell.method: cell.reasons for cell in forecast(plan_with(changes).study).cells}


def test_the_paper_is_planned_with_nothing_written_and_its_guesses_named():
    Path("params.yaml").write_text(params_with())
    found = json.loads(CliRunner().invoke(app, ["plan", "paper", "--json"], catch_exceptions=False).output)
    assert (found["runs"], found["to_train"], len(found["to_build"])) == (980, 980, 7)
    assert found["hours"] == pytest.approx(sum(cell["hours"] for cell in found["cells"]))
    assert {(cell["basis"], cell["is_guess"]) for cell in found["cells"]} == {
        ("steps timed on random graphs of its shape", False),
        ("a guess, scaled from other cells' timed steps", True),
    }
    assert [path.name for path in Path().iterdir()] == ["params.yaml"]


def test_it_says_why_a_run_would_train(monkeypatch):
    assert reasons() == {"erm": {"new": 1}, "cvg": {"new": 1}}
    run_all(plan_with().study)
    assert reasons() == {}
    assert reasons({"studies/tiny/seeds": 3}) == {"erm": {"a new seed": 2}, "cvg": {"a new seed": 2}}
    assert reasons({"methods/cvg/beta_r": 2}) == {"cvg": {"beta_r was 1.0, and is 2.0": 1}}
    assert reasons({"datasets/motifs/bias": 0.5})["erm"] == {"data.bias was 0.9, and is 0.5": 1}
    tuned = reasons({"studies/tiny/tuning/trials": 3, "studies/tiny/seeds": 2})
    assert tuned["erm"] == {"a new trial": 2, "a seed of the winning trial": 1}

    rows = identities.table()["parts"]
    monkeypatch.setitem(rows, "method cvg", rows["method cvg"] | {"identity": "newer", "change": "Its KL is mended."})
    monkeypatch.setitem(rows, "method erm", rows["method erm"] | {"source": "other"})
    assert reasons() == {
        "erm": {"the source of 'method erm' changed": 1},
        "cvg": {"this release changed 'method cvg': Its KL is mended.": 1},
    }


def test_finished_runs_give_the_cost_of_their_cell():
    run_all(study := plan_with({"studies/tiny/methods": ["erm"]}).study)
    (run,), record = study.runs, find_record(study.runs[0].folder, "train")
    record.metrics["train_seconds"], record.ended = 3000, record.started + 3590
    record.write(run.folder / "train.json")
    (cell,) = forecast(plan_with({"studies/tiny/methods": ["erm"], "studies/tiny/seeds": 3}).study).cells
    assert (cell.basis, cell.hours, cell.disk_mb) == ("its finished runs", 2, 2 * size_of(run.folder) / 1e6)

    (run.folder / "evaluate.json").unlink()
    assert (forecast(study).to_train, forecast(study).to_evaluate) == (0, 1)


def test_a_method_that_crashes_is_a_guess_and_hides_no_other(monkeypatch):
    monkeypatch.setattr(ERM, "loss", lambda self, batch: 1 / 0)
    erm, cvg = forecast(plan_with().study).cells
    assert (erm.is_guess, "ZeroDivisionError" in erm.basis, cvg.is_guess) == (True, True, False)


@pytest.mark.parametrize("entry", [{}, {"preset": "released"}, {"split": {"max_train": 20}}, None])
def test_the_sizes_of_data_that_is_not_built_are_those_that_it_gets(entry):
    write_molecules(Path("a.csv"))
    changes = {f"datasets/motifs/{key}": value for key, value in (entry or {}).items()}
    study = plan_with(study_of("a.csv", ["erm"]) if entry is None else changes).study
    expected = sample_of(*study.datasets).sizes
    build_data(study)
    built = find_record(study.datasets[0].split_folder, "split").metrics
    assert [expected["train"], expected["val"]] == pytest.approx([built["train_graphs"], built["val_graphs"]], rel=0.1)


def test_random_graphs_have_the_shape_of_the_real_ones():
    source = SPMotif(SPMotif.Settings(scale=0.05))
    real = store_of(source.schema(), (graph for graph in source.graphs(Path(), Path()) if graph.part == "train"))
    random = random_store(SHAPES["spmotif"], 300)
    for ptr in ("node_ptr", "edge_ptr"):
        assert np.diff(random[ptr]).mean() == pytest.approx(np.diff(real[ptr]).mean(), rel=0.1)
    assert random["x"].shape[1] == real["x"].shape[1]
