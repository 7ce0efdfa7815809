"""Which Slurm jobs of an earlier Snakemake are still in the queue. They outlive a Snakemake that is killed.

Snakemake gives all the jobs of one start the same name, and a file of that name lists what they make.
"""

import shutil
import sys
from collections.abc import Iterable

from graphshift.cluster.slurm import ask
from graphshift.errors import UserError
from graphshift.study.loading import CACHE

SUBMITTED = CACHE / "slurm-jobs"


def note_submission(name: str, outputs: Iterable[str]) -> None:
    """Call this before `sbatch`, so that no kill leaves a job unknown."""
    SUBMITTED.mkdir(parents=True, exist_ok=True)
    with (SUBMITTED / name).open("a", encoding="utf-8") as file:
        file.write("".join(f"{output}\n" for output in outputs))


def live_jobs() -> dict[str, list[str]]:
    """The numbers of the jobs that wait or run, by their name."""
    names = [file.name for file in SUBMITTED.glob("*")]
    found: dict[str, list[str]] = {}
    if names and shutil.which("squeue"):
        try:
            for line in ask("squeue", "--noheader", "--format=%j %i", f"--name={','.join(names)}"):
                name, number = line.split()
                found.setdefault(name, []).append(number)
        except UserError as error:  # work on this machine must not depend on Slurm
            print(f"warning: Cannot look for earlier jobs. {error}", file=sys.stderr)
    return found


def require_none_shared(live: dict[str, list[str]], outputs: set[str]) -> None:
    """Another study may run beside this one, as long as the two make different files."""
    sharing = [name for name in live if outputs.intersection((SUBMITTED / name).read_text("utf-8").splitlines())]
    if numbers := " ".join(number for name in sharing for number in live[name]):
        raise UserError(
            "Jobs of an earlier start are still in Slurm's queue, and this start would submit their work again. "
            f"Wait until `squeue` no longer lists them, or cancel them:\n    scancel {numbers}\n"
            "Then start again. Either way, every finished epoch is kept."
        )
