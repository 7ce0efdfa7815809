"""The files that an MLflow run gets: a report with its tables, figures and settings, or a delivered model."""

import shutil
from pathlib import Path

from graphshift.delivery.mlflow_model import make_loadable
from graphshift.settings.params import PARAMS_FILE, parse_params, read_params_bytes
from graphshift.study.records import record_path
from graphshift.tracking.entries import Entry

SHOWN = ("[!.]*.*", "figures/[!.]*", "plots/[!.]*")


def gather_artifacts(entry: Entry, target: Path, is_current: bool) -> None:
    """Copy them into the empty folder `target`."""
    if entry.record.stage == "deliver":
        shutil.copytree(entry.folder / "model", target / "model", ignore=shutil.ignore_patterns(".*"))
        # The plug-ins of today may not be those of a superseded model.
        make_loadable(target / "model", parse_params(read_params_bytes()).plugins if is_current else [])
    if entry.record.stage in ("report", "compare"):
        for file in filter(Path.is_file, (file for pattern in SHOWN for file in entry.folder.glob(pattern))):
            (copy := target / file.relative_to(entry.folder)).parent.mkdir(exist_ok=True)
            shutil.copyfile(file, copy)
    if entry.record.stage == "report" and _is_unchanged_since(PARAMS_FILE, record_path(entry.folder, "report")):
        shutil.copyfile(PARAMS_FILE, target / PARAMS_FILE.name)


def _is_unchanged_since(file: Path, other: Path) -> bool:
    return file.exists() and file.stat().st_mtime <= other.stat().st_mtime
