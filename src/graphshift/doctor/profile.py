"""Whether Slurm would accept the jobs that a Snakemake profile describes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from configargparse import ConfigFileParserException
from snakemake.cli import get_profile_dir
from snakemake.profiles import ProfileConfigFileParser
from snakemake.resources import Resources
from snakemake_interface_common.exceptions import WorkflowError

from graphshift.cluster.resources import PLACEMENT, RUN_MEMORY_MB
from graphshift.cluster.slurm import asks_for_gpu, require_accepted, within_limits
from graphshift.doctor.findings import Finding, or_problem
from graphshift.errors import UserError


def slurm_requests(profile: str) -> list[dict[str, Any]]:
    """The resources of a job that builds data, and of one that trains a network. None, if they do not go to Slurm."""
    if not (found := get_profile_dir(profile)):
        raise UserError(f"There is no profile '{profile}'. Name a folder that holds a config.yaml, such as slurm.")
    try:
        with Path(found[1]).open() as file:
            settings = ProfileConfigFileParser().parse(file)
        if settings.get("executor") != "slurm":
            return []
        defaults = {"mem_mb": RUN_MEMORY_MB} | _evaluated(settings.get("default-resources", []))
        of_train = [each.removeprefix("train:") for each in settings.get("set-resources", []) if each[:6] == "train:"]
        return [defaults, defaults | _evaluated(of_train)]
    except (ConfigFileParserException, WorkflowError) as error:
        raise UserError(f"Snakemake cannot read {found[1]}: {error}") from None


def check_requests(requests: list[dict[str, Any]]) -> Iterator[Finding]:
    for request in requests:
        yield from or_problem("Slurm", _check_request(request))


def _check_request(request: dict[str, Any]) -> Iterator[Finding]:
    require_accepted(request)
    granted = within_limits(request)
    asked = ", ".join(f"{name} {granted[name]}" for name in (*PLACEMENT, "runtime") if granted.get(name))
    yield Finding("ok", "Slurm", f"It accepts a job {'with' if asks_for_gpu(request) else 'without'} a GPU ({asked}).")


def _evaluated(assignments: list[str]) -> dict[str, Any]:
    """As for a first attempt. What depends on a job's own files is left out."""
    first = {"input": None, "attempt": 1, "threads": 1, "rulename": "train", "async_run": None}
    known = [each for each in assignments if "input." not in each and "wildcards." not in each]
    parsed = Resources.parse(known, allow_expressions=True)
    return {name: resource.evaluate(None, **first).value for name, resource in parsed.items()}
