"""The files that `graphshift init` copied once, and that an upgrade therefore never reaches."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from graphshift.doctor.findings import Finding
from graphshift.project import PIPELINE

# Each file, and its text in the last release. Under their own names, Snakemake and DVC would take these for theirs.
EARLIER = {
    "profiles/default/config.yaml": "default-profile.txt",
    "profiles/slurm/config.yaml": "slurm-profile.txt",
    "dvc.yaml": "dvc-stages.txt",
}


def check_copies() -> Iterator[Finding]:
    for name, earlier in EARLIER.items():
        copy, shipped = Path(name), PIPELINE / name
        if copy.exists() and _is_outdated(copy, shipped, Path(__file__).with_name("earlier") / earlier):
            new = shlex.quote(str(shipped))
            offer = f"See what is new:  diff {name} {new}\nTake the new one: cp {new} {name}"
            text = f"It is from an earlier graphshift, and still works. Carry over any edits of yours.\n{offer}"
            yield Finding("warning", name, f"Outdated. {text}")


def _is_outdated(copy: Path, shipped: Path, earlier: Path) -> bool:
    """Users edit their copies, so one counts as outdated only if it has none of the lines that are new."""
    new = _lines(shipped) - _lines(earlier)
    return bool(new) and not new & _lines(copy)


def _lines(file: Path) -> set[bytes]:
    return {line.strip() for line in file.read_bytes().splitlines()} - {b""}
