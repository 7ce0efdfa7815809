from pathlib import Path

import pytest
from typer.testing import CliRunner

from graphshift.cli.main import app
from graphshift.errors import UserError
from graphshift.methods.erm import ERM
from graphshift.study.states import state_of
from tests.projects import params_with, plan_with


@pytest.fixture(autouse=True)
def in_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("params.yaml").write_text(params_with())


def train(*arguments, **options):
    return CliRunner().invoke(app, ["train", *arguments], catch_exceptions=False, **options)


def test_one_run_shows_its_epochs_and_is_the_workflows_own():
    shown = train("motifs", "cvg")
    assert [line.split(",")[0] for line in shown.stderr.splitlines()] == ["epoch 1", "epoch 2"]
    assert shown.stdout.startswith("motifs cvg seed 0: accuracy 0.")
    assert [state_of(run).status for run in plan_with().study.runs] == ["waiting", "finished"]
    assert "is trained already" in train("motifs", "cvg").output


def test_a_method_seed_or_study_may_be_any():
    assert train("spmotif-tiny", "vrex", "--seed", "5", "--study", "smoke").exit_code == 0
    changes = {"study": "mine", "studies/mine": {"base": "smoke", "methods": ["vrex"], "seeds": [5]}}
    assert state_of(*plan_with(changes).study.runs).status == "finished"


def test_a_crash_shows_its_traceback_and_opens_the_debugger_where_it_was_raised(monkeypatch):
    def loss(self, batch):
        secret = 6 * 7
        raise ValueError(f"bad {secret > 0}")

    monkeypatch.setattr(ERM, "loss", loss)
    result = train("motifs", "erm")
    assert (result.exit_code, "in loss\n" in result.output, "ValueError: bad" in result.output) == (1, True, True)
    assert "(Pdb) 42" in train("motifs", "erm", "--pdb", input="p secret\ncontinue\n").output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("motif", "erm"), "^'motif' is not among the datasets. Did you mean 'motifs'"),
        (("motifs", "cvg-sizes"), "is a grid. Name one of its variants: cvg-n3-r0.01"),
        (("motifs", "forest"), "'forest' cannot run on 'motifs'"),
    ],
)
def test_a_bad_name_is_refused(arguments, message):
    with pytest.raises(UserError, match=message):
        train(*arguments)
