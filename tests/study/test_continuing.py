"""Raising `epochs`."""

from pathlib import Path

import numpy as np
import pytest

from graphshift.planning.forecast import forecast
from graphshift.study.records import CHECKPOINT, PREDICTIONS, find_record, read_history
from graphshift.tensor_files import read_tensors
from tests.projects import plan_with, run_all

RAMPED = """
from graphshift.plugin import ERM

class Ramped(ERM):
    name = "ramped"

    def __init__(self, settings, setup):
        super().__init__(settings, setup)
        self.clock = setup.clock

    def loss(self, batch):
        return {"risk": (1 + self.clock.share_done) * self.risk(self(batch), batch)}
"""


@pytest.fixture(autouse=True)
def in_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def study_of(epochs, method="cvg", plugins=(), **training):
    changes = {"studies/tiny/methods": [method], "studies/tiny/training": {"epochs": epochs, **training}}
    return plan_with(changes | {"plugins": list(plugins)}).study


def reasons(study):
    (cell,) = forecast(study).cells
    return " ".join(cell.reasons)


def logits(study):
    return read_tensors(study.runs[0].folder / PREDICTIONS)[0]["test.logits"]


@pytest.mark.parametrize("training", [{}, {"schedule": "steps", "decay_after": [3], "warmup_epochs": 1.5}])
def test_a_run_raised_from_three_epochs_to_four_trains_one_and_equals_a_fresh_run(training, tmp_path, monkeypatch):
    run_all(shorter := study_of(3, **training))
    kept = {file: file.read_bytes() for file in shorter.runs[0].folder.iterdir()}
    longer = study_of(4, **training)
    assert reasons(longer) == "it goes on from the finished run of 3 epochs"
    run_all(longer)
    history, continued = read_history(longer.runs[0].folder), logits(longer)
    assert history[:3] == read_history(shorter.runs[0].folder)  # with their times, so they did not train again
    assert {file: file.read_bytes() for file in kept} == kept

    (tmp_path / "fresh").mkdir()
    monkeypatch.chdir(tmp_path / "fresh")
    run_all(longer)
    assert [line["loss"] for line in read_history(longer.runs[0].folder)] == [line["loss"] for line in history]
    np.testing.assert_array_equal(logits(longer), continued)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"schedule": "cosine"}, "its cosine schedule depends on the length of training"),
        ({"method": "ramped", "plugins": ["ramped.py"]}, "the method depends on the length of training"),
    ],
)
def test_a_run_that_depends_on_its_length_starts_again_and_plan_says_why(options, reason):
    Path("ramped.py").write_text(RAMPED)
    run_all(study_of(2, **options))
    longer = study_of(3, **options)
    assert reason in reasons(longer)
    run_all(longer)
    assert "continues" not in find_record(longer.runs[0].folder, "train").details


def test_only_a_shorter_run_with_the_same_settings_and_a_checkpoint_is_continued():
    run_all(first := study_of(2))
    assert "goes on" not in reasons(study_of(3, lr=0.1)) + reasons(study_of(1))
    (first.runs[0].folder / CHECKPOINT).unlink()
    assert "checkpoint is not here" in reasons(study_of(3))
