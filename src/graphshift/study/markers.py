"""Empty files whose names say what a folder's content was made from, where its own path cannot.

When a parameter is changed back, every run exists already, and only such a name shows that the report is stale.
"""

from pathlib import Path

from graphshift.keys.digests import PACKAGE, digest, files_digest
from graphshift.study.plan import Delivery, Study

MARKER_PREFIX = ".complete-"


def report_marker(study: Study) -> Path:
    """Of a complete report: its runs, the code that scored them, and the report's own code."""
    cells = [[candidate.folder.as_posix() for candidate in cell.trials or [cell]] for cell in study.cells]
    delivered = study.delivery and study.delivery.folder.name
    cells += [[record.as_posix()] for record in study.shift_records]
    code = [files_digest(PACKAGE / package) for package in ("report", "scoring")]
    wording = study.description, study.report.model_dump(mode="json"), code
    key = digest(cells, study.evaluation, study.seeds, study.trial_seed, wording, delivered)
    return study.folder / f"{MARKER_PREFIX}{key}"


def model_marker(delivery: Delivery) -> Path:
    return delivery.model_folder / f"{MARKER_PREFIX}{delivery.folder.name}"


def markers_in(folder: Path) -> list[Path]:
    return list(folder.glob(f"{MARKER_PREFIX}*"))


def remove_markers(folder: Path) -> None:
    for marker in markers_in(folder):
        marker.unlink()
