"""Set a job's process up for its machine, and choose its device."""

import ctypes
import gc
import os
import platform
import sys

import torch
from threadpoolctl import threadpool_limits

from graphshift.errors import UserError

M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4  # from glibc's malloc.h
OTHER_BUILD = (
    "Install a build of torch that suits the GPU and its driver, which `nvidia-smi` names. In a clone, "
    "`./run setup --torch cu126` serves a CUDA 12 driver, a V100 or a P100, and `--torch site` takes the site's torch."
)


def choose_device(threads: int) -> torch.device:
    set_up_process(threads)
    is_required = os.environ.get("GRAPHSHIFT_REQUIRE_GPU") == "1"  # set for a job that asked Slurm for one
    if not (is_required or was_given_a_gpu() or torch.cuda.is_available()):
        return torch.device("cpu")
    if not (problem := gpu_problem()):
        return torch.device("cuda")
    if is_required and not is_cpu_allowed():
        raise UserError(f"This job was given a GPU, but {problem} To train on the CPU, set GRAPHSHIFT_ALLOW_CPU=1.")
    print(f"WARNING: this job was given a GPU, but {problem} It runs on the CPU.", file=sys.stderr)
    return torch.device("cpu")


def gpu_problem() -> str | None:
    """Why torch cannot compute on the GPU, and the remedy. A GPU too old for this build counts as available."""
    try:
        ones = torch.ones(2, 2, device="cuda")
        (ones @ ones).sum().item()
    except Exception as error:  # a CPU build, the driver and a kernel each have their own error types
        words = str(error).strip().partition("\n")[0].rstrip(".")
        is_taken = "out of memory" in words or "busy" in words
        remedy = "Wait for the programs that use it, or put fewer runs on one GPU." if is_taken else OTHER_BUILD
        return f"torch {torch.__version__} finds no working CUDA ({words}). {remedy}"
    return None


def set_up_process(threads: int) -> None:
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)  # Adam's averages for dead units decay into numbers that a CPU is very slow on
    threadpool_limits(threads, user_api="blas")
    _keep_freed_memory()
    gc.freeze()  # the collector need not walk torch's own objects again, during training or at exit


def is_cpu_allowed() -> bool:
    return os.environ.get("GRAPHSHIFT_ALLOW_CPU") == "1"


def was_given_a_gpu() -> bool:
    return os.environ.get("CUDA_VISIBLE_DEVICES", "") not in ("", "-1", "NoDevFiles")


def _keep_freed_memory() -> None:
    """glibc hands each large tensor back to the kernel, and the next step then faults every page of it in again."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_MAX, 0)
        libc.mallopt(M_TRIM_THRESHOLD, 1 << 30)
