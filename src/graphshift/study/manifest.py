"""A study's results name their runs in a manifest, so they outlive a change that moves the run keys."""

from pathlib import Path
from typing import Any

from pydantic import ValidationError

from graphshift.files import damaged, read_json, write_json
from graphshift.study.markers import markers_in
from graphshift.study.plan import Study
from graphshift.study.records import record_path

MANIFEST = "manifest.json"
UNFINISHED = "unfinished"  # within a study's results: a newer report that is not whole yet


def write_manifest(study: Study, folder: Path) -> None:
    runs = [run.folder.as_posix() for run in study.runs]
    # Stored results are redrawn with whichever scores their runs have by then.
    cell: Any = {"evaluation": True, "trials": {"__all__": {"evaluation"}}}
    stored = study.model_dump(mode="json", exclude={"cells": {"__all__": cell}})
    write_json(folder / MANIFEST, {"runs": runs, "study": stored})


def read_manifest(folder: Path) -> Study:
    try:
        return Study.model_validate(read_json(folder / MANIFEST).get("study"))
    except ValidationError as error:
        raise damaged(folder / MANIFEST, error.errors()[0]["msg"]) from None


def folder_for_unfinished(study: Study) -> Path:
    """Where an incomplete report goes. It replaces neither whole results nor the only table of some finished run."""
    if not (study.folder / MANIFEST).exists():
        return study.folder
    dropped = {run.folder for run in read_manifest(study.folder).runs} - {run.folder for run in study.runs}
    is_worth_keeping = markers_in(study.folder) or any(record_path(run, "evaluate").exists() for run in dropped)
    return study.folder / UNFINISHED if is_worth_keeping else study.folder
