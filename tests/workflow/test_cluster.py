"""GPUs, conda and set-up, as far as they can be tried without Slurm."""

import re
import shutil
import sys
from collections import Counter
from importlib.resources import files
from pathlib import Path

import pytest
import yaml

from tests.molecules import study_of, write_molecules
from tests.projects import ROOT
from tests.workflow.cluster_manual import COMMANDS, smoke, typed
from tests.workflow.driving import Project
from tests.workflow.test_docs import blocks

# It fails once it has waited for the others, so that all hold their seats at once. Planning tries it in another folder.
CRASHING = """
import os, time
from pathlib import Path
from graphshift.plugin import Method

class Crashing(Method):
    name = "crashing"

    def __init__(self, *arguments, **more):
        Path(f"started-{os.getpid()}").touch()
        while Path("params.yaml").exists() and len(list(Path().glob("started-*"))) < 3:
            time.sleep(0.1)
        raise RuntimeError(f"it broke on GPU {os.environ['CUDA_VISIBLE_DEVICES']}")

    def forward(self, batch): ...
    def loss(self, batch): ...
"""

# Its environments are this one.
CONDA = """#!/bin/sh
case "$1" in
  info) echo '{"conda_prefix": "'"$(dirname "$0")/.."'", "platform": "linux-64"}' ;;
  --version) echo conda 25.1.0 ;;
  config) echo '{"get": {"channel_priority": "strict"}}' ;;
  env) for last; do :; done; mkdir -p "$last" ;;
esac
"""

# It stands in for Python, pip and uv, and notes what it is asked.
INSTALLER = """#!/bin/sh
echo "$*" >> asked
if [ "$2" = venv ]; then
  rm -rf .venv && mkdir -p .venv/bin && touch .venv/bin/activate && cp "$0" .venv/bin/python && cp "$0" .venv/bin/uv
fi
"""


def write_program(path, text):
    path.parent.mkdir(exist_ok=True, parents=True)
    path.write_text(text)
    path.chmod(0o755)


def test_every_command_of_the_manual_is_one_that_a_test_runs():
    assert sorted("".join(blocks("docs/cluster.md", "sh")).splitlines()) == sorted(COMMANDS.values())
    tests = "".join(Path(__file__).with_name(name).read_text() for name in ("test_cluster.py", "test_slurm.py"))
    assert [name for name in COMMANDS if f'"{name}"' not in tests] == []


def test_every_download_happens_where_snakemake_runs():
    rules = "".join(file.read_text() for file in ROOT.glob("workflow/rules/*.smk"))
    first_lines = dict(re.findall(r"rule (download\w*):\n +(\w+: \w+)?", rules))
    assert "download_encoder" in first_lines
    assert set(first_lines.values()) == {"localrule: True"}


def test_set_up_takes_another_torch_and_remembers_its_options(tmp_path):
    for name in ("run", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    shutil.copytree(ROOT / "envs", tmp_path / "envs")
    write_program(tmp_path / "installer", INSTALLER)
    clone = Project(tmp_path)
    clone.environment["PYTHON"] = str(tmp_path / "installer")

    def asked_by(*command):
        (tmp_path / "asked").write_text("")
        clone.run(*command)
        return (tmp_path / "asked").read_text()

    assert re.search(r"--editable \.\[text\]\n-m spacy download", asked_by(*typed("set up text")))
    assert re.search(r"venv --clear.*--torch-backend cu126 .*\[text\]", asked_by(*typed("set up CUDA 12")), re.S)
    assert asked_by("./run", "--dry-run") == "-m snakemake --dry-run\n"
    assert "--system-site-packages" in asked_by(*typed("set up site"))
    assert re.findall("^torch.*=", (tmp_path / ".venv/requirements.txt").read_text(), re.M) == ["torch-geometric=="]
    assert clone.run(*typed("activate", "&& echo $MLFLOW_DISABLE_TELEMETRY")) == "true\n"
    assert "--torch with default" in clone.run("./run", "setup", "--torch", status=2)


@pytest.mark.slow
def test_only_networks_ask_for_a_gpu_and_an_encoder_is_fetched_before_the_build(project):
    released = (files("graphshift.doctor") / "earlier/slurm-profile.txt").read_text()
    (project.folder / "slurm/config.yaml").write_text(released)
    write_molecules(table := project.folder / "assay.csv", count=60)
    project.set(study_of(table, ["erm", "forest"]))
    dry_run = ("snakemake", "--dry-run", "--profile", "slurm", "--workflow-profile", "none", "--cores", "8")
    jobs = re.findall(r"rule (\w+):\n(.*?)resources: (.*?)\n", project.run(*dry_run), re.S)
    with_gpu = [
        (rule, "/forest/" in re.search("output: .*", job)[0]) for rule, job, asked in jobs if "gres=gpu:1" in asked
    ]
    assert sorted(with_gpu) == [("deliver", False), ("evaluate", False), ("train", False)]
    assert Counter(rule for rule, _, _ in jobs)["train"] == 2
    assert project.run("snakemake", "--dry-run", "--workflow-profile", "none").count("gpu_seats=1") == 3

    project.set({"studies/tiny/datasets": ["graph-sst2"], "studies/tiny/methods": ["erm"]})
    output = project.run(*dry_run, "--printshellcmds", "data")
    assert re.search(r"rule download_encoder:.*bert-base-uncased.*\nrule prepare:.*HF_HUB_OFFLINE=1", output, re.S)


@pytest.mark.slow
def test_a_workstation_deals_its_jobs_over_the_gpus_and_shows_why_they_failed(project):
    (project.folder / "crashing.py").write_text(CRASHING)
    project.set(smoke(methods=["crashing"], seeds=3) | {"plugins": ["crashing.py"]})
    project.environment["CUDA_VISIBLE_DEVICES"] = "4,6"
    workflow = project.start(*typed("workstation"))
    output = workflow.communicate(timeout=600)[0]
    assert workflow.returncode == 1
    assert re.search(r"Provided resources: gpu_seats=.*\b4\b", output)
    assert output.count("error: train failed for runs/motifs/crashing/") == 3
    assert sorted(re.findall(r"^    RuntimeError: it broke on GPU (.*)", output, re.M)) == ["4", "4", "6"]


@pytest.mark.slow
def test_under_conda_a_job_runs_in_the_environment_with_the_graphshift_that_planned_it(project, tmp_path):
    write_program(tmp_path / "conda/bin/conda", CONDA)
    write_program(tmp_path / "conda/bin/activate", f"PATH={tmp_path}/environment:$PATH")
    write_program(
        tmp_path / "environment/python", f'#!/bin/sh\necho "$PYTHONPATH $5" >> used\nexec {sys.executable} "$@"'
    )
    project.environment |= {"PATH": f"{tmp_path}/conda/bin:{project.environment['PATH']}", "CUDA_VISIBLE_DEVICES": ""}
    project.set(smoke(methods=["erm"]))
    assert project.trained_by(*typed("conda")) == ["erm/0"]
    lent = ".graphshift/conda/lent"
    assert (project.folder / "used").read_text().splitlines() == [f"{lent} train", f"{lent} evaluate"]
    assert (project.folder / lent / "graphshift/cluster/conda.py").exists()
    *from_conda, from_pip = yaml.safe_load((project.folder / ".graphshift/conda/cpu.yaml").read_text())["dependencies"]
    assert "pytorch-cpu>=2.11" in from_conda
    assert {"numpy", "rdkit"} <= {pin.split("==")[0] for pin in from_pip["pip"]}
