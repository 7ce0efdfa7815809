"""Runs and graph stores that no study and no manifest names any more."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from graphshift.errors import UserError
from graphshift.planning.planner import Planner
from graphshift.settings.params import Params
from graphshift.study.manifest import MANIFEST, UNFINISHED, read_manifest
from graphshift.study.plan import DATA, RESULTS, RUNS, Study
from graphshift.study.records import STARTED_RUN


def prunable(params: Params) -> list[Path]:
    try:
        return unnamed_folders(Planner(params).every_study())
    except UserError as error:
        raise UserError(f"{error}\nNothing was deleted: prune must know what every study names.") from None


def unnamed_folders(planned: Iterable[Study]) -> list[Path]:
    manifests = [*RESULTS.glob(f"*/{MANIFEST}"), *RESULTS.glob(f"*/{UNFINISHED}/{MANIFEST}")]
    studies = [*planned, *(read_manifest(manifest.parent) for manifest in manifests)]
    named = {dataset.folder for study in studies for dataset in study.datasets}
    named |= {run.folder for study in studies for run in study.possible_runs}
    # Only a folder with one of our records counts; anything else there is the user's own.
    records = [*RUNS.glob(f"*/*/*/*/{STARTED_RUN}"), *DATA.glob("*/*/prepare.json")]
    return sorted({record.parent for record in records} - named)


def size_of(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def delete(folder: Path) -> None:
    """And those of its parents, below runs/ or data/, that it leaves empty."""
    shutil.rmtree(folder)
    for parent in folder.parents[:-2]:
        if not any(parent.iterdir()):
            parent.rmdir()
