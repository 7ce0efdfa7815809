"""Files whose names say what a folder's content was made from, where its own path cannot.

When a parameter is changed back, every run exists already, and only such a name shows that the report is stale.
"""

from collections.abc import Iterable
from pathlib import Path

from graphshift.files import Unreadable, read_json, write_json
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


def write_marker(marker: Path, files: Iterable[str]) -> None:
    """With the size of each of `files`, which lie beside it."""
    write_json(marker, {"sizes": {name: (marker.parent / name).stat().st_size for name in files}})


def forget_if_cut_short(marker: Path) -> None:
    """Without its marker, a folder is made again."""
    try:
        sizes = read_json(marker)["sizes"]
        is_whole = all((marker.parent / name).stat().st_size >= size for name, size in sizes.items())
    except (Unreadable, FileNotFoundError):
        is_whole = False
    if not is_whole:
        marker.unlink(missing_ok=True)


def model_marker(delivery: Delivery) -> Path:
    return delivery.model_folder / f"{MARKER_PREFIX}{delivery.folder.name}"


def markers_in(folder: Path) -> list[Path]:
    return list(folder.glob(f"{MARKER_PREFIX}*"))


def remove_markers(folder: Path) -> None:
    for marker in markers_in(folder):
        marker.unlink()
