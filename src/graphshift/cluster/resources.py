"""What each job asks for. A profile says where `train` runs, and the other rules that run a network follow it."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from snakemake.resources import Resource

from graphshift.cluster.slurm import asks_for_gpu
from graphshift.study.plan import Cell

RUN_MEMORY_MB, BUILD_MEMORY_MB = 3000, 4000  # before the data; CUDA's libraries take most of a run's
# The resources that choose a node. Snakemake refuses a group of jobs that differ in one of them.
PLACEMENT = ("slurm_partition", "slurm_account", "gres", "gpu", "gpu_model", "qos", "constraint", "slurm_extra")


def memory_mb(base: int, folders: Iterable[Path], attempt: int) -> int:
    """Room for the stored arrays and a copy of them. A job that was killed for memory is tried again with more."""
    stored = sum(file.stat().st_size for folder in folders for file in folder.glob("*.*"))
    return (base + 2 * stored // 10**6) * attempt


def data_folders(cells: Iterable[Cell]) -> set[Path]:
    return {folder for cell in cells for folder in (cell.dataset.folder, *(each.folder for each in cell.derived))}


def is_gpu_requested(workflow: Any) -> bool:
    settings = workflow.resource_settings
    of_train = dict(settings._parsed_default_resources) | dict(settings._parsed_overwrite_resources.get("train", {}))
    return asks_for_gpu({name: resource.raw for name, resource in of_train.items()})


def place_like_train(workflow: Any, rule: str, needs_gpu: Callable[[Any], bool]) -> None:
    """Give the jobs of a rule the placement of `train` if they need a GPU, and otherwise the default one.

    A profile cannot say this, because its `set-resources` holds for every job of a rule. What it sets for the rule
    itself still wins.
    """
    settings = workflow.resource_settings
    defaults, by_rule = settings._parsed_default_resources, settings._parsed_overwrite_resources
    with_gpu = dict(by_rule.get("train", {})) | dict(by_rule.get(rule, {}))
    for name in with_gpu.keys() & PLACEMENT:
        workflow.get_rule(rule).resources[name] = _either(needs_gpu, with_gpu[name], defaults.get(name))


def _either(condition: Callable[[Any], bool], if_true: Resource, if_false: Resource) -> Callable[..., Any]:
    def value(wildcards: Any, **context: Any) -> Any:
        return (if_true if condition(wildcards) else if_false).evaluate(wildcards, **context).value

    return value
