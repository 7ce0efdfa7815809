"""Which keys an edit to the package moves."""

import json
import re
import shutil
from pathlib import Path

import pytest
from pydantic import create_model

from graphshift.keys import identities, parts
from graphshift.keys.added_settings import keyed
from graphshift.registry import METHODS
from graphshift.report.outcomes import gather_outcomes
from graphshift.settings.shared import TrainingSettings
from graphshift.stages.evaluate import evaluate
from graphshift.study.plugins import load_plugins
from tests.projects import plan_with, run_all
from tools.identities import contradictions, renewed, stale_parts

METHODS_RUN = {"erm", "vrex", "cvg"}
EVERYTHING = {"store", "split", *METHODS_RUN}


@pytest.fixture
def edit(tmp_path, monkeypatch):
    """Changes a file in a copy of the package, which is what keys then read."""
    package = shutil.copytree(parts.PACKAGE, tmp_path / "graphshift", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(parts, "PACKAGE", package)
    monkeypatch.chdir(tmp_path)

    def edited(file, pattern=r"\Z", replacement="EDITED = True\n"):
        text, found = re.subn(pattern, replacement, (package / file).read_text(), count=1)
        assert found
        (package / file).write_text(text)

    return edited


def keys():
    study = plan_with({"studies/tiny/methods": sorted(METHODS_RUN)}).study
    (dataset,) = study.datasets
    found = {"store": dataset.folder, "split": dataset.split_folder, "scores": study.evaluation}
    return found | {cell.method: cell.folder for cell in study.cells}


def moved_since(before):
    return {name for name, key in keys().items() if key != before[name]}


def test_the_table_is_up_to_date():
    stale = stale_parts(identities.table())
    assert not stale, "Run `./run keys`, and declare whether these parts still behave the same."
    assert renewed(identities.table(), [], {}) == identities.table(), "Run `./run keys` to record what is new."


@pytest.mark.parametrize(
    ("change", "moved"),
    [
        (("methods/vrex.py", r"penalty \* variance", "penalty * variance.sqrt()"), {"vrex"}),
        (("methods/erm.py",), {"erm", "vrex"}),
        (("nn/dense_gcn.py",), {"cvg"}),
        (("nn/backbones/leconv.py",), METHODS_RUN),
        (("training/loop.py",), {*METHODS_RUN, "scores"}),
        (("graphs/segments.py",), {*METHODS_RUN, "scores"}),
        (("stages/data.py",), EVERYTHING),
        (("datasets/spmotif.py",), EVERYTHING),
        (("splits/parts.py",), EVERYTHING - {"store"}),
        (("stages/evaluate.py",), {"scores"}),
        (("scoring/metrics.py", r"\(logits\) == y", "(logits) != y"), {*METHODS_RUN, "scores"}),
        (("scoring/metrics.py", r"\(2 \* len", "(3 * len"), {"scores"}),
        (("training/loop.py", "logits were not finite", "logits overflowed"), set()),
        (("training/loop.py", "INFERENCE_BATCH =", "from typing import Final\nINFERENCE_BATCH: Final ="), set()),
        (("graphs/store.py", "an edge leaves a graph", "an edge points outside a graph"), set()),
        (("methods/base.py", r"\Z", "# a comment\n"), set()),
        (("inputs/delimited.py",), set()),
        (("report/build.py",), set()),
        (("nn/backbones/pna.py",), set()),
        (("study/records.py",), set()),
    ],
    ids=lambda value: value[0] if isinstance(value, tuple) else "+".join(sorted(value)),
)
def test_an_edit_moves_the_keys_of_what_it_can_change(change, moved, edit):
    before = keys()
    edit(*change)
    assert moved_since(before) == moved


def test_a_release_declares_whether_its_edits_keep_the_keys(edit, monkeypatch):
    before, recorded = keys(), identities.table()
    edit("training/loop.py")
    edit("methods/cvg.py")
    with pytest.raises(SystemExit, match="method cvg"):
        renewed(recorded, ["training"], {})

    for changed, moved in (({}, set()), ({"method cvg": "Its loss is mended."}, {"cvg"})):
        monkeypatch.setattr(identities, "table", lambda table=renewed(recorded, ["all"], changed): table)  # noqa: B008
        assert moved_since(before) == moved


def test_a_result_that_differs_under_the_same_path_vetoes_a_same():
    assert contradictions({"a": "1", "b": "2", "c": "3"}, {"a": "1", "b": "0", "d": "4"}) == ["b"]
    before = {"rounded": [1.0, 2.0], "moved": [1.0, 2.0], "longer": [1.0]}
    after = {"rounded": [1.0, 2.00001], "moved": [1.0, 2.01], "longer": [1.0, 1.0]}
    assert contradictions(before, after) == ["moved", "longer"]


def test_a_run_is_scored_again_after_an_edit_and_again_after_it_is_undone(edit):
    def statuses():
        return {outcome.reason or outcome.status for outcome in gather_outcomes(plan_with().study)}

    run_all(plan_with().study)
    for change in ((r"\Z", "EDITED = True\n"), ("EDITED = True\n", "")):
        edit("stages/evaluate.py", *change)
        assert statuses() == {"not evaluated"}
        for run in plan_with().study.runs:
            evaluate(run)
        assert statuses() == {"finished"}


def added_to(settings, default):
    return create_model("Later", __base__=settings, __module__="graphshift.later", clip=(float, default))


def test_an_added_setting_enters_the_key_only_when_it_is_used():
    later = added_to(TrainingSettings, 0.0)
    assert keyed(later()) == keyed(TrainingSettings())
    assert keyed(later(clip=1.0)) == keyed(TrainingSettings()) | {"clip": 1.0}


def test_an_edited_default_of_an_added_setting_enters_the_key(monkeypatch):
    monkeypatch.setitem(identities.table()["added_settings"], "Later.clip", 0.0)
    assert keyed(added_to(TrainingSettings, 1.0)())["clip"] == 1.0


def test_a_plug_in_keeps_its_own_settings_in_the_key_and_not_those_that_its_base_gained():
    own = create_model("Settings", __base__=added_to(METHODS["erm"].Settings, 0.0), __module__="mine", rate=(int, 1))
    assert keyed(own()) == {"rate": 1}


def test_a_plug_in_on_a_built_in_method_follows_that_method(edit):
    Path("mine.py").write_text("from graphshift.methods.cvg import CVG\nclass Mine(CVG): name = 'mine'")
    load_plugins(["mine.py"])
    used = [parts.registered_part(METHODS, "mine"), parts.TRAINING]
    before = identities.identities(used)
    assert before["method cvg"] == json.loads(identities.TABLE.read_text())["parts"]["method cvg"]["identity"]
    edit("methods/cvg.py")
    assert identities.identities(used)["method cvg"] != before["method cvg"]
