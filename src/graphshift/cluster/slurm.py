"""Questions to Slurm that submit nothing: what a partition allows, and whether a job would be accepted."""

import re
import shlex
import subprocess
from collections.abc import Mapping
from functools import cache
from types import SimpleNamespace
from typing import Any

from snakemake.iocontainers import ResourceList
from snakemake.logging import logger
from snakemake_executor_plugin_slurm.accounts import validate_account
from snakemake_executor_plugin_slurm.submit_string import get_submit_command
from snakemake_executor_plugin_slurm.utils import set_gres_string
from snakemake_interface_common.exceptions import WorkflowError

from graphshift.errors import UserError

Resources = Mapping[str, Any]  # of one job, under Snakemake's names

# `sbatch --test-only` refuses these, but `sbatch` lets the job wait.
ONLY_FOR_NOW = re.compile(r"not available now|down, drained or reserved|inactive or drain")


def ask(*command: str) -> list[str]:
    """The lines of the answer."""
    try:
        answer = subprocess.run(command, capture_output=True, text=True, check=False)
    except FileNotFoundError:
        raise UserError(f"Slurm's `{command[0]}` is not installed here. Work on the cluster's login node.") from None
    if answer.returncode != 0:
        raise UserError(f"Slurm does not answer: {answer.stderr.strip()}")
    return answer.stdout.splitlines()


def asks_for_gpu(resources: Resources) -> bool:
    return bool(resources.get("gpu") or resources.get("gpu_model")) or "gpu" in str(resources.get("gres"))


@cache
def partitions() -> list[dict[str, str]]:
    """A row for each kind of node in each partition. The default partition's name ends in `*`."""
    rows = ask("sinfo", "--noheader", "--exact", "--format=%P|%l|%m|%G")
    return [dict(zip(("name", "time", "memory", "gres"), row.split("|"), strict=True)) for row in rows]


def within_limits(resources: Resources) -> dict[str, Any]:
    """With no more time than the partition allows, and no more memory than its largest node has."""
    asked = str(resources.get("slurm_partition") or "").split(",")
    rows = [row for row in partitions() if row["name"].rstrip("*") in asked or (asked == [""] and "*" in row["name"])]
    limits = {
        "runtime": min(filter(None, (minutes(row["time"]) for row in rows)), default=None),
        "mem_mb": max((int(row["memory"].rstrip("+")) for row in rows), default=None),
    }
    over = {name: limit for name, limit in limits.items() if limit and (resources.get(name) or 0) > limit}
    return dict(resources.items()) | over


def minutes(limit: str) -> int | None:
    """Of `[[days-]hours:]minutes:seconds`; None for `infinite`."""
    if not (found := re.fullmatch(r"(?:(\d+)-)?(?:(\d+):)?(\d+):\d+", limit)):
        return None
    days, hours, rest = (int(number or 0) for number in found.groups())
    return (days * 24 + hours) * 60 + rest


def require_accepted(resources: Resources, settings: Any = None) -> None:
    """Try the `sbatch` command that Snakemake would give. `settings` are those of its Slurm plugin."""
    job = SimpleNamespace(resources=ResourceList(fromdict=within_limits(resources)), threads=resources.get("_cores", 1))
    account, partition = (str(resources.get(name) or "") for name in ("slurm_account", "slurm_partition"))
    account = re.split(r"[,\s]", account)[0]
    options = {"run_uuid": "graphshift", "slurm_logfile": "/dev/null", "comment_str": "trial", "workdir": None}
    options |= {"account": account and f"-A {shlex.quote(account)}"}
    options |= {"partition": partition and f"-p {shlex.quote(partition)}"}
    try:
        command = get_submit_command(job, options, settings) + set_gres_string(job)
        # Through a shell, as Snakemake does it, since `slurm_extra` is written for one.
        answer = subprocess.run(f"{command} --test-only --wrap=true", shell=True, capture_output=True, text=True)
        if answer.returncode != 0 and not ONLY_FOR_NOW.search(answer.stderr):
            raise _refused(resources, answer.stderr)
        if account:
            validate_account(account, logger)  # the plugin's own condition for submitting
    except WorkflowError as error:
        raise _refused(resources, str(error)) from None


def _refused(resources: Resources, words: str) -> UserError:
    has_gpu = asks_for_gpu(resources)
    with_gpus = {row["name"].rstrip("*") for row in partitions() if "gpu" in row["gres"]}
    names = sorted({row["name"].rstrip("*") for row in partitions()})
    if "account" in words.lower():
        remedy = "Set `slurm_account` under `default-resources` in the profile; `sshare -U` lists your accounts."
    else:
        place = "`set-resources: train`" if has_gpu else "`default-resources`"
        remedy = f"Check `slurm_partition` and the other requests under {place} in the profile."
    listed = ", ".join(f"{name} (with GPUs)" if name in with_gpus else name for name in names)
    said = "".join(f"    {line}\n" for line in words.strip().splitlines())
    return UserError(
        f"Slurm refuses the jobs {'with' if has_gpu else 'without'} a GPU:\n{said}{remedy} The partitions are {listed}."
    )
