"""The tutorials' commands, as they are printed. The two comparisons run on fewer graphs, epochs and seeds."""

import re
import shlex
import shutil

import pandas as pd
import pytest

from graphshift.project import init
from tests.manual import blocks
from tests.projects import ROOT
from tests.workflow.driving import Project

FIRST, MOLECULES, OWN = (f"docs/tutorials/{name}.md" for name in ("first-comparison", "molecule-model", "own-method"))
SETUP = [["./run", "setup"], ["source", ".venv/bin/activate"]]  # the tests run in what these make


def commands(page):
    """In a folder of `graphshift init`, `snakemake` does what `./run` does in the clone."""
    typed = (shlex.split(line) for block in blocks(page, "sh") for line in block.splitlines())
    return [["snakemake"] if words == ["./run"] else words for words in typed if words not in SETUP]


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def first_column(table):
    return re.findall(r"^\| (\w[\w ()]*?) +\|", table, re.MULTILINE)


@pytest.mark.slow
def test_a_first_comparison(tmp_path):
    init(tmp_path / "clone")
    project, params = Project(tmp_path / "clone"), tmp_path / "clone/params.yaml"
    edit(params, "epochs: 20", "epochs: 1")
    edit(params, "seeds: [0, 1, 2]", "seeds: [0]")
    edit(params, "\ndatasets:\n", "\ndatasets:\n  spmotif-0.9: {base: spmotif, bias: 0.9, scale: 0.01}\n")
    (plan, run, run_again), (planned, table, row) = commands(FIRST), blocks(FIRST, "text")

    assert project.run(*plan).split()[:8] == planned.split()[:8]
    assert first_column(project.run(*run)) == first_column(table)
    edit(params, "    methods: [erm, cvg]", *(text.rstrip() for text in blocks(FIRST, "yaml")))
    assert project.trained_by(*run_again) == ["erm-max/0"]
    assert first_column((project.folder / "results/quick/table.md").read_text()) == first_column(table + row)


def test_the_first_comparison_shows_the_scores_of_its_runs():
    runs, shown = pd.read_csv(ROOT / "docs/tutorials/first-comparison.csv"), "".join(blocks(FIRST, "text"))
    cells = [100 * cell[["val", "id_test", "test"]] for _, cell in runs.groupby("method", sort=False)]
    scores = [f"{cell[part].mean():.2f} ± {cell[part].std():.2f}" for cell in cells for part in cell]
    assert re.findall(r"[\d.]+ ± [\d.]+", shown) == scores


@pytest.mark.slow
def test_a_model_from_a_csv(mirror, tmp_path):
    project, ((*_, table, address), fit, predict, explain) = Project(tmp_path), commands(MOLECULES)
    assert address in (ROOT / "docs/reference/data-sets.md").read_text()
    shutil.copy(mirror / "moleculenet" / address.rpartition("/")[2], tmp_path / table)
    (tmp_path / "new.csv").write_text(*blocks(MOLECULES, "csv"))

    output, (audit, verdict) = project.run(*fit), blocks(MOLECULES, "text")
    assert set(audit.splitlines()) <= set(output.splitlines())
    assert verdict.partition("RMSE")[0] in output
    project.run(*predict)
    found = pd.read_csv(tmp_path / "predictions.csv", index_col="name")
    shown = re.findall(r"^\| (\w+) \| (-[\d.]+) \|", (ROOT / MOLECULES).read_text(), re.MULTILINE)
    assert found.prediction.dropna().to_dict() == pytest.approx({name: float(y) for name, y in shown}, abs=0.3)
    project.run(*explain)
    assert "celecoxib" in (tmp_path / "why/index.html").read_text()


@pytest.mark.slow
def test_a_method_of_your_own(tmp_path):
    lay_out, (_, folder), train, run = commands(OWN)
    Project(tmp_path).run(*lay_out)
    project, params = Project(tmp_path / folder), tmp_path / folder / "params.yaml"
    (project.folder / "decoupling.py").write_text(*blocks(OWN, "python"))
    params.write_text(*blocks(OWN, "yaml"))
    edit(params, "scale: 0.3", "scale: 0.01")
    edit(params, "base: quick", "base: quick\n    seeds: 1\n    training: {epochs: 1}")
    epochs, table = blocks(OWN, "text")

    logged = re.findall(r"([a-z_]+) [\d.]+", epochs.splitlines()[0])
    assert re.search(" .+, ".join(logged), project.run(*train))
    edit(params, "trials: 0", "trials: 2")
    assert first_column(project.run(*run)) == first_column(table)
    assert len(project.trainings()) == 4
