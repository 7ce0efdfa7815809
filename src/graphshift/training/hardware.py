"""Set a job's process up for its machine, and choose its device."""

import ctypes
import gc
import os
import platform
import sys

import torch
from threadpoolctl import threadpool_limits

M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4  # from glibc's malloc.h


def choose_device(threads: int) -> torch.device:
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)  # Adam's averages for dead units decay into numbers that a CPU is very slow on
    threadpool_limits(threads, user_api="blas")
    _keep_freed_memory()
    gc.freeze()  # the collector need not walk torch's own objects again, during training or at exit
    if torch.cuda.is_available():
        return torch.device("cuda")
    if was_given_a_gpu():
        print(
            f"WARNING: this job was given a GPU, but torch {torch.__version__} finds no working CUDA. "
            "It runs on the CPU. Check the driver, and that torch is a CUDA build.",
            file=sys.stderr,
        )
    return torch.device("cpu")


def was_given_a_gpu() -> bool:
    return os.environ.get("CUDA_VISIBLE_DEVICES", "") not in ("", "-1", "NoDevFiles")


def _keep_freed_memory() -> None:
    """glibc hands each large tensor back to the kernel, and the next step then faults every page of it in again."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_MAX, 0)
        libc.mallopt(M_TRIM_THRESHOLD, 1 << 30)
