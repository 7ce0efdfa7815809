"""Deal the jobs of one machine over its GPUs."""

import importlib.util
import itertools
import os
import runpy
import shutil
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from graphshift.errors import UserError
from graphshift.study.loading import CACHE

VISIBLE = "CUDA_VISIBLE_DEVICES"
RUNS_PER_GPU = "GRAPHSHIFT_RUNS_PER_GPU"


def installed_gpus() -> list[str]:
    """Each as its name and its driver's version."""
    if not shutil.which("nvidia-smi"):
        return []
    command = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    answer = subprocess.run(command, capture_output=True, text=True, check=False)
    return answer.stdout.splitlines() if answer.returncode == 0 else []


def gpus_to_use() -> list[str]:
    """As CUDA_VISIBLE_DEVICES names them. Without it, all of them, unless torch is a build for the CPU."""
    if VISIBLE in os.environ:
        return [name for name in os.environ[VISIBLE].split(",") if name not in ("", "-1", "NoDevFiles")]
    return [str(number) for number in range(len(installed_gpus()))] if _torch_has_cuda() else []


def seat_count() -> int:
    """How many networks may train on this machine's GPUs at once."""
    each = os.environ.get(RUNS_PER_GPU, "4")
    if not each.isdecimal() or int(each) < 1:
        raise UserError(f"{RUNS_PER_GPU} is '{each}'. Set it to a whole number above 0, or unset it.")
    return int(each) * len(gpus_to_use())


@contextmanager
def seated(needs_gpu: bool) -> Iterator[None]:
    """Show this process one GPU, or none. It must not have used CUDA yet.

    Seat k is on GPU k modulo their number, and a job takes the first free seat. Snakemake starts no more jobs than
    there are seats, so no GPU gets more than its share. A seat is a file lock, which ends with its process.
    """
    if not needs_gpu:
        os.environ[VISIBLE] = ""
    if len(gpus := gpus_to_use()) < 2:  # nothing to choose, as in a Slurm job
        os.environ.update({VISIBLE: gpus[0]} if gpus else {})
        yield
        return
    seat, lock = _first_free_seat()
    os.environ[VISIBLE] = gpus[seat % len(gpus)]
    try:
        yield
    finally:
        lock.release()


def _first_free_seat() -> tuple[int, FileLock]:
    seats = itertools.count()
    while True:
        lock = FileLock(CACHE / "gpu-seats" / f"{socket.gethostname()}-{(seat := next(seats))}")
        with suppress(Timeout):
            lock.acquire(blocking=False)
            return seat, lock


def _torch_has_cuda() -> bool:
    """Read from one file of torch, since importing it takes seconds."""
    torch = importlib.util.find_spec("torch")
    return bool(torch and torch.origin and runpy.run_path(str(Path(torch.origin).with_name("version.py")))["cuda"])
