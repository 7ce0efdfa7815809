"""Whether a study can be planned, and its data sets built. Nothing is downloaded."""

from collections.abc import Iterator
from urllib.parse import urlparse

from graphshift.datasets.building.download import MIRROR, absent_files
from graphshift.doctor.findings import Finding, or_problem
from graphshift.graphs.store import GraphStore
from graphshift.registry import SOURCES
from graphshift.settings.params import PARAMS_FILE
from graphshift.study.plan import DOWNLOADS, Dataset
from graphshift.study.records import record_path
from graphshift.study.selection import load_selected


def check_study(name: str | None) -> Iterator[Finding]:
    if not (name or PARAMS_FILE.exists()):
        yield Finding("warning", "study", f"There is no {PARAMS_FILE} here. `graphshift init DIR` lays out a project.")
        return
    _, study = load_selected({"study": name} if name else {})
    yield Finding("ok", "study", f"The settings of '{study.name}' are valid.")
    for dataset in study.datasets:
        yield from or_problem(dataset.name, _check_dataset(dataset))


def _check_dataset(dataset: Dataset) -> Iterator[Finding]:
    if record_path(dataset.folder, "prepare").exists():
        yield Finding("ok", dataset.name, f"It is built, with {len(GraphStore(dataset.folder)):,} graphs.")
    elif dataset.missing_dependencies:
        yield Finding("problem", dataset.name, " ".join(dataset.missing_dependencies))
    elif hosts := _hosts_to_reach(dataset):
        advice = f"If this machine cannot reach that, set {MIRROR} to a folder with the files."
        yield Finding("ok", dataset.name, f"It will be downloaded from {', '.join(hosts)}. {advice}")
    else:
        yield Finding("ok", dataset.name, "It will be built, and needs no more files.")


def _hosts_to_reach(dataset: Dataset) -> list[str]:
    if not dataset.is_downloaded:
        return []
    absent = [each for each in SOURCES[dataset.source].upstream if None in absent_files(each, DOWNLOADS).values()]
    return sorted({urlparse(each.url).netloc for each in absent})
