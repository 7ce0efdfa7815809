"""`doctor --gpu`, with the CPU's plain path standing in for a GPU."""

import os
import subprocess
import sys

import pytest
import torch
from typer.testing import CliRunner

from graphshift.cli.main import app
from graphshift.doctor.gpu import proof
from graphshift.doctor.gpu.agreement import _DrawingOnTheCPU
from graphshift.doctor.gpu.workloads import workloads
from graphshift.methods.erm import ERM
from graphshift.registry import METHODS
from tests.toys import CPU

# Runs in each process of the check, and makes every other large package look absent.
BARE_MACHINE = """
import sys
for name in '''snakemake rdkit dvc mlflow numba scipy sklearn skimage pandas matplotlib torch_geometric ogb pooch
               requests typer rich psutil openpyxl xopen charset_normalizer dateutil'''.split():
    sys.modules[name] = None
"""


@pytest.mark.slow
def test_the_module_proves_every_method_with_torch_and_a_few_small_packages(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(BARE_MACHINE)
    path = os.pathsep.join([str(tmp_path), *filter(None, [os.environ.get("PYTHONPATH")])])
    command = [sys.executable, "-m", "graphshift.doctor.gpu", "--device", "cpu", "--small"]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("methods train, and agree with the CPU") == 4
    assert "steps a second" in done.stdout


def test_every_method_is_tried_on_every_shape():
    networks = {name for name in METHODS.names() if METHODS[name].is_network}
    found = {source: {each.method.name for each in cells} for source, cells in workloads(is_small=True).items()}
    assert found == dict.fromkeys(["spmotif", "mnist75sp", "graph-sst2", "molhiv"], networks)


@pytest.mark.parametrize(
    ("fault", "complaint"),
    [
        (lambda risk: risk * 1.01, "differs from the CPU's losses by 0.01."),
        (lambda risk: 2 * risk - risk.detach(), "differs from the CPU's gradients by 1."),
        (lambda risk: risk * torch.nan, "losses by inf"),
        (lambda risk: risk.cuda(torch.cuda.device_count()), "Error: "),
    ],
)
def test_a_fault_on_the_devices_path_is_found(fault, complaint, monkeypatch):
    sound = ERM.loss

    def loss(self, batch):
        return {name: fault(term) if torch.get_num_threads() > 1 else term for name, term in sound(self, batch).items()}

    monkeypatch.setattr(ERM, "loss", loss)
    (finding,) = proof._agreement("spmotif", workloads(is_small=True)["spmotif"][:1], CPU)
    assert (finding.verdict, finding.subject) == ("problem", "erm on spmotif")
    assert complaint in finding.text


def test_numbers_are_drawn_on_the_cpu_and_land_on_the_device():
    torch.manual_seed(0)
    torch.rand(3), torch.randn(2, 2), torch.randint(5, (1,))
    expected = torch.get_rng_state()
    torch.manual_seed(0)
    with _DrawingOnTheCPU():
        drawn = torch.rand(3, device="meta"), torch.randn(2, 2, device="meta"), torch.randint(5, (1,), device="meta")
    assert {each.device.type for each in drawn} == {"meta"}
    assert torch.equal(torch.get_rng_state(), expected)


def test_the_command_passes_only_with_a_working_gpu():
    result = CliRunner().invoke(app, ["doctor", "--gpu"], catch_exceptions=False)
    assert result.exit_code == (0 if torch.cuda.is_available() else 1)
    assert torch.cuda.is_available() or "finds no working CUDA" in result.output
