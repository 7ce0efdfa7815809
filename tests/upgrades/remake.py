"""Keep what a release wrote, for the tests beside this file: python -m tests.upgrades.remake COMMIT

The commit's code is driven through its public commands alone, so this script serves any release.
"""

import io
import json
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import yaml

from tests.molecules import write_molecules
from tests.projects import ROOT
from tests.workflow.driving import Project

TABLES = {"two.csv": "binary", "several.csv": "classes", "esol.csv": "regression"}
NEW_MOLECULES = ["CCO", "NCc1ccccc1", "C[C@H](N)C(=O)[O-]", "F/C=C/C1CC1", "C1CC"]
MODELS = {"two": (), "several": ("--plugin", "dann.py"), "esol": ()}
REBUILT = (
    "logs",
    ".snakemake",
    ".graphshift",
    ".git",
    ".dvc",
    "dvc-site-cache",
    "__pycache__",
    "figures",
    "report.html",
)

# `dann` and `esol` are the user's own, and are names that a later release may want.
PLUGIN = """
from graphshift.plugin import EnvironmentMethod, GraphBatch, LossTerms


class Mine(EnvironmentMethod):
    name = "dann"

    class Settings(EnvironmentMethod.Settings):
        penalty: float = 0.1

    def loss(self, batch: GraphBatch) -> LossTerms:
        risks = self.environments(batch).mean(self.task.loss(self(batch), batch.y))
        return {"risk": risks.mean(), "worst": self.settings.penalty * risks.max()}
"""
PARAMS = """
study: motifs
plugins: [dann.py]
defaults:
  model: {layers: 1, width: 4}
  training: {epochs: 3, lr: 0.01}
studies:
  motifs: {datasets: [motifs], methods: [erm, ciga, dann], seeds: 2, model: {backbone: leconv}}
  tuned: {datasets: [motifs], methods: [vrex], seeds: 1, tuning: {trials: 2}}
  interrupted: {datasets: [motifs], methods: [worst-base], seeds: 1}
  two: {datasets: [two], methods: [forest, gsn, ensemble], seeds: 1, deliver: models/two}
  several: {datasets: [several], methods: [dann], seeds: 1, deliver: models/several}
  esol: {datasets: [esol], methods: [cvg], seeds: 1, deliver: models/esol}
datasets:
  motifs: {base: spmotif, bias: 0.9, scale: 0.002}
  two: {base: file, path: two.csv, target: y, split: {val_share: 0.2, test_share: 0.2}}
  several: {base: two, path: several.csv}
  esol: {base: two, path: esol.csv}
methods:
  forest: {trees: 3}
  cvg: {nodes: 3, classifier_width: 4}
  worst-base: {base: groupdro, environments: base}
"""


def remake(commit):
    with tempfile.TemporaryDirectory() as scratch:
        code, kept = Path(scratch, "code"), Path(scratch, "kept")
        archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=True).stdout
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(code, filter="data")
        kept.mkdir()
        home = Project(kept)
        home.environment["PYTHONPATH"] = str(code / "src")

        _run_a_project(home)
        _lay_out_a_fit(home)
        _copy_documented_params(code, kept)
        for name in ("shipped", "tutorial", "fit"):
            _note_folders(Project(kept / name, home.environment))

        with tarfile.open(Path(__file__).with_name(f"{commit}.tar.xz"), "w:xz") as files:
            files.add(kept, ".", filter=lambda file: None if Path(file.name).name in REBUILT else file)


def _run_a_project(home):
    home.run("graphshift", "init", "project")
    project = Project(home.folder / "project", home.environment)
    folder = project.folder
    (folder / "params.yaml").write_text(PARAMS)
    (folder / "dann.py").write_text(PLUGIN)
    for name, kind in TABLES.items():
        write_molecules(folder / name, kind, count=40)
    for study in yaml.safe_load(PARAMS)["studies"]:
        project.run("snakemake", "--cores", "1", "--config", f"study={study}")

    (folder / "new.csv").write_text("\n".join(["smiles", *NEW_MOLECULES, ""]))
    for name, options in MODELS.items():
        project.run("graphshift", "predict", f"models/{name}", "new.csv", "--out", f"predicted-{name}.csv", *options)

    # The whole run is what a resumed one must come to. A folder in the history's place stops it after one epoch.
    run = folder / project.rows("interrupted")[0]["path"]
    shutil.move(run / "predictions.safetensors", home.folder / "uninterrupted.safetensors")
    shutil.rmtree(run)
    (run / "history.jsonl").mkdir(parents=True)
    project.start("snakemake", "--cores", "1", "--config", "study=interrupted").communicate()
    (run / "history.jsonl").rmdir()


def _lay_out_a_fit(home):
    """With the default candidates, stopped before its first job."""
    with tempfile.TemporaryDirectory() as profile:
        Path(profile, "config.yaml").write_text("dry-run: true")
        planning = Project(home.folder, home.environment | {"SNAKEMAKE_PROFILE": profile})
        write_molecules(home.folder / "assay.csv", count=100)
        planning.run("graphshift", "fit", "assay.csv", "--target", "y", "--environment", "assay", "--out", "fit")


def _copy_documented_params(code, kept):
    page = code / "docs/tutorials/own-method.md"
    tutorial = (page if page.exists() else code / "docs/your-method.md").read_text()  # where release 0.1.0 had it
    files = {
        "shipped/params.yaml": (code / "params.yaml").read_text(),
        "tutorial/params.yaml": re.findall(r"```yaml\n(.*?)```", tutorial, re.DOTALL)[0],
        "tutorial/decoupling.py": re.findall(r"```python\n(.*?)```", tutorial, re.DOTALL)[0],
    }
    for name, text in files.items():
        (kept / name).parent.mkdir(exist_ok=True)
        (kept / name).write_text(text)


def _note_folders(project):
    """Where each study of its params.yaml would put its data, runs and model."""
    found = {}
    for study in yaml.safe_load((project.folder / "params.yaml").read_text())["studies"]:
        project.run("graphshift", "report", "--study", study)
        found[study] = folders_in((project.folder / "results" / study / "manifest.json").read_text())
    shutil.rmtree(project.folder / "results")
    (project.folder / "folders.json").write_text(json.dumps(found, indent=1))


def folders_in(text):
    return sorted(set(re.findall(r'"(?:split_)?folder": ?"(.*?)"', text)))


if __name__ == "__main__":
    remake(*sys.argv[1:])
