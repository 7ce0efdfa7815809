"""The tutorial of docs/your-method.md, as it is printed."""

import re
import sys

import pytest

from graphshift.errors import UserError
from graphshift.keys.identities import code_digest
from graphshift.keys.parts import registered_part
from graphshift.registry import METHODS
from graphshift.study.plugins import load_plugins
from tests.projects import ROOT

TUTORIAL = (ROOT / "docs/your-method.md").read_text()
METHOD, BACKBONE = re.findall(r"```python\n(.*?)```", TUTORIAL, re.DOTALL)
(PARAMS,) = re.findall(r"```yaml\n(.*?)```", TUTORIAL, re.DOTALL)


@pytest.mark.slow
def test_the_tutorial_runs_and_an_edit_retrains_its_method_alone(project):
    assert len(METHOD.splitlines()) < 30
    params = PARAMS.replace("[decoupling.py]", "[decoupling.py, sage.py]").replace("leconv", "sage")
    files = {"decoupling.py": METHOD, "sage.py": BACKBONE, "params.yaml": params.replace("seeds: 2", "seeds: 1")}
    for name, text in files.items():
        (project.folder / name).write_text(text)
    assert project.trained_by("snakemake", "--cores", "1") == ["decoupling/0", "erm/0"]
    row = project.rows("mine")[1]
    assert (row["backbone"], row["status"]) == ("sage", "finished")
    assert '"logits"' in (project.folder / row["path"] / "history.jsonl").read_text()

    (project.folder / "decoupling.py").write_text(METHOD.replace("square()", "abs()"))
    assert project.trained_by("snakemake", "--cores", "1") == ["decoupling/0"]
    assert "Spectral decoupling" in project.run("graphshift", "list")


def test_a_plug_ins_key_holds_the_plug_ins_that_it_imports(tmp_path):
    (tmp_path / "shared_part.py").write_text("POWER = 2\n")
    (tmp_path / "own_part.py").write_text(f"from shared_part import POWER\n{METHOD}")
    load_plugins([tmp_path / "shared_part.py", tmp_path / "own_part.py"])
    before = code_digest([registered_part(METHODS, "decoupling")])
    (tmp_path / "shared_part.py").write_text("POWER = 2  # a comment\n")
    assert code_digest([registered_part(METHODS, "decoupling")]) == before
    (tmp_path / "shared_part.py").write_text("POWER = 4\n")
    assert code_digest([registered_part(METHODS, "decoupling")]) != before


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("mine.py", "x = 1\ndef broken(:\n", "mine.py, line 2: SyntaxError"),
        ("mine.py", "x = 1\nimport not_installed\n", "mine.py, line 2: ModuleNotFoundError"),
        ("mine.py", METHOD.replace('"decoupling"', '"erm"'), "there is a method 'erm' already"),
        ("mine.py", "from graphshift.plugin import Method\nclass A(Method): name = 'a'", "define forward and loss"),
        ("json.py", METHOD, "needs another name"),
        ("mine.txt", METHOD, "not a Python file"),
    ],
)
def test_a_broken_plug_in_is_refused_with_its_place(name, source, message, tmp_path):
    (tmp_path / name).write_text(source)
    with pytest.raises(UserError, match=message):
        load_plugins([tmp_path / name])
    assert "mine" not in sys.modules
