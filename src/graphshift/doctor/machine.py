"""Python, torch against the driver, and the disk."""

import platform
import shutil
import sys
import tempfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from graphshift.cluster.gpus import VISIBLE, gpus_to_use, installed_gpus, seat_count
from graphshift.doctor.findings import Finding

LEAST_FREE_GB, ENOUGH_FREE_GB = 0.2, 10


def check_python() -> Iterator[Finding]:
    wanted = [each for each in map(Requirement, metadata.requires("graphshift") or []) if not each.marker]
    if unmet := [f"{each} ({_version(each.name) or 'absent'})" for each in wanted if not _is_met(each)]:
        remedy = "Run `./run setup` in a clone, or install graphshift again with pip."
        yield Finding("problem", "Python", f"graphshift needs {', '.join(unmet)}. {remedy}")
    else:
        yield Finding("ok", "Python", f"{platform.python_version()} at {sys.executable}, with every package.")


def check_torch(is_login_node: bool) -> Iterator[Finding]:
    try:
        import torch

        from graphshift.training.hardware import OTHER_BUILD, gpu_problem, is_cpu_allowed
    except (ImportError, OSError) as error:  # OSError: a library of CUDA is missing
        yield Finding("problem", "torch", f"It cannot be imported ({error}). Install it again.")
        return
    cards = "; ".join(card.replace(", ", " with driver ") for card in dict.fromkeys(installed_gpus()))
    if is_login_node and not (torch.version.cuda or torch.version.hip):
        text = f"{torch.__version__} is a build without CUDA, so no job can use its GPU. {OTHER_BUILD}"
        yield Finding("warning" if is_cpu_allowed() else "problem", "torch", text)
    elif is_login_node:
        advice = "To try it against a compute node's driver: `srun --gres=gpu:1 graphshift doctor`."
        yield Finding("ok", "torch", f"{torch.__version__}, built for CUDA {torch.version.cuda}. {advice}")
    elif not (gpus_to_use() or torch.cuda.is_available()):
        unused = f" It leaves {cards} unused. {OTHER_BUILD}" if cards else ""
        yield Finding("warning" if cards else "ok", "torch", f"{torch.__version__} trains on the CPU.{unused}")
    elif problem := gpu_problem():
        way_out = f"To do without the GPU, set {VISIBLE} to nothing."
        yield Finding("problem", "torch", f"There is a GPU{cards and f' ({cards})'}, but {problem} {way_out}")
    else:
        card = cards or torch.cuda.get_device_name()
        yield Finding("ok", "torch", f"{torch.__version__} ran a kernel on {card}; up to {seat_count()} runs at once.")


def check_disk() -> Iterator[Finding]:
    here = Path.cwd()
    try:
        with tempfile.TemporaryFile(dir=here, buffering=0) as trial:
            trial.write(bytes(2**20))  # a quota shows only on writing
    except OSError as error:
        yield Finding("problem", "disk", f"Cannot write in {here} ({error.strerror}). Free space, or work elsewhere.")
        return
    free = shutil.disk_usage(here).free / 1e9
    text = f"{free:,.1f} GB are free in {here}."
    if free >= ENOUGH_FREE_GB:
        yield Finding("ok", "disk", text)
    else:
        advice = "`graphshift plan` says what a study needs, and `graphshift prune` frees what none uses."
        yield Finding("problem" if free < LEAST_FREE_GB else "warning", "disk", f"Only {text} {advice}")


def _version(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def _is_met(requirement: Requirement) -> bool:
    version = _version(requirement.name)
    return version is not None and requirement.specifier.contains(version, prereleases=True)
