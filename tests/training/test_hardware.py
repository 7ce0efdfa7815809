import pytest
import torch

from graphshift.errors import UserError
from graphshift.training.hardware import choose_device, gpu_problem


def fail_kernels(monkeypatch, message):
    """As on a GPU that torch sees, and was not built for."""

    def fail(*sizes, device):
        raise RuntimeError(f"CUDA error: {message}\nCUDA kernel errors might be asynchronously reported")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", fail)


def test_a_job_that_asked_for_a_gpu_needs_a_kernel_to_run_unless_the_cpu_is_allowed(monkeypatch, capsys):
    fail_kernels(monkeypatch, "no kernel image is available")
    monkeypatch.setenv("GRAPHSHIFT_REQUIRE_GPU", "1")
    with pytest.raises(UserError, match=r"\(CUDA error: no kernel image is available\).*cu126.*GRAPHSHIFT_ALLOW_CPU=1"):
        choose_device(1)
    monkeypatch.setenv("GRAPHSHIFT_ALLOW_CPU", "1")
    assert choose_device(1).type == "cpu"
    assert "WARNING" in capsys.readouterr().err


def test_a_full_gpu_is_not_blamed_on_the_build(monkeypatch):
    fail_kernels(monkeypatch, "out of memory")
    assert "fewer runs" in gpu_problem()
