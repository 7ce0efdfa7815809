"""What each MLflow run should hold, as the project's folders tell it. A training and its evaluation are one entry."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from graphshift.study.manifest import UNFINISHED
from graphshift.study.plan import DATA, RESULTS, RUNS
from graphshift.study.records import STARTED_RUN, Record, find_record, read_record

RECORDS = {
    DATA: ["*/*/prepare.json", "*/*/splits/*/split.json", "*/*/features/*/derive.json"],
    RUNS: [f"*/*/*/*/{STARTED_RUN}", ".choices/*/choose.json", ".deliveries/*/deliver.json"],
    RESULTS: ["*/report.json", f"*/{UNFINISHED}/report.json", "*/*/compare.json"],
}
SEARCHED_BY = ("dataset", "method", "seed")
BEST_EPOCH = ("val", "val_loss")  # in a training's record. Under these names MLflow has the curves


@dataclass(frozen=True)
class Entry:
    folder: Path
    record: Record
    evaluation: Record | None = None
    failure: Record | None = None  # of the last attempt, which may be one at evaluating

    @property
    def outcome(self) -> Record:
        """The record that says how it ended."""
        return self.evaluation or self.failure or self.record

    @property
    def error(self) -> str | None:
        return self.outcome.details.get("error") or self.outcome.details.get("divergence")

    @property
    def metrics(self) -> dict[str, float]:
        if self.record.stage != "train":
            return self.record.metrics
        return {f"summary/{name}" if name in BEST_EPOCH else name: value for name, value in self.record.metrics.items()}

    @property
    def scores(self) -> dict[str, float]:
        found = self.evaluation.metrics if self.evaluation else {}
        shared = self.record.metrics.keys() - BEST_EPOCH
        return {f"evaluation/{key}" if key in shared else key: found[key] for key in found if key not in BEST_EPOCH}

    @property
    def facts(self) -> dict[str, Any]:
        record = self.record
        found = {"stage": record.stage, "path": self.folder.as_posix(), **record.provenance, **record.details}
        found |= {name: record.params[name] for name in SEARCHED_BY if record.stage == "train"}
        return found | self.outcome.details | ({"error": self.error} if self.error else {})


def record_paths() -> Iterator[Path]:
    for root, patterns in RECORDS.items():
        yield from sorted(path for pattern in patterns for path in root.glob(pattern))


def read_entry(path: Path) -> Entry:
    folder, record = path.parent, read_record(path)
    if path.name != STARTED_RUN:
        return Entry(folder, record)
    trained = find_record(folder, "train")
    evaluation = find_record(folder, "evaluate") if trained else None
    return Entry(folder, trained or record, evaluation, record if record.status == "failed" else None)
