"""Which studies use each folder today, as the newest manifest of each study tells. No study is planned for this."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from graphshift.errors import UserError
from graphshift.study.loading import CACHE
from graphshift.study.manifest import MANIFEST, UNFINISHED, read_manifest, write_manifest
from graphshift.study.plan import RESULTS, Study
from graphshift.study.tuning import choice_folder, with_winners

STARTED = CACHE / "started"  # a manifest of each study as it was last started, before it has a report

Role = Literal["current", "trial"]


def note_start(study: Study) -> None:
    write_manifest(study, STARTED / study.folder.name)


class Usage:
    def __init__(self) -> None:
        self.studies: set[str] = set()
        self.roles: dict[Path, dict[str, Role]] = defaultdict(dict)  # by folder, then by study
        self.problems: list[str] = []
        for name, folder in _newest_manifests().items():
            try:
                study = with_winners(read_manifest(folder))
            except UserError as error:
                self.problems.append(str(error))
                continue
            self.studies.add(name)
            for used, role in _folders_of(study):
                self.roles[used][name] = role


def _newest_manifests() -> dict[str, Path]:
    found = [(path.parent.name, path) for top in (RESULTS, STARTED) for path in top.glob(f"*/{MANIFEST}")]
    found += [(path.parents[1].name, path) for path in RESULTS.glob(f"*/{UNFINISHED}/{MANIFEST}")]
    return {name: path.parent for name, path in sorted(found, key=lambda each: each[1].stat().st_mtime)}


def _folders_of(study: Study) -> Iterator[tuple[Path, Role]]:
    """Trials come first, because the winner of a tuning is one of them, and current too."""
    yield from ((trial.folder, "trial") for trial in study.trials)
    folders = [study.folder, study.folder / UNFINISHED, *(run.folder for run in study.runs)]
    folders += [folder for dataset in study.datasets for folder in (dataset.folder, dataset.split_folder)]
    folders += [derived.folder for _, derived in study.derived]
    folders += [choice_folder(study)] if study.trials else []
    folders += [study.delivery.folder] if study.delivery else []
    yield from ((folder, "current") for folder in folders)
