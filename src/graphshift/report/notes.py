"""The sentences that must travel with the scores, in every format."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from graphshift.report.document import CAVEAT_MARK
from graphshift.report.outcomes import Outcome
from graphshift.report.results import Column, Results
from graphshift.report.units import plural
from graphshift.study.plan import Dataset


@dataclass(frozen=True)
class Caveat:
    short: str  # for the inside of a figure, which may be used without its caption
    full: str


CAVEATS = {
    "graph-sst2": Caveat(
        "Graph-SST2: most test phrases occur inside training texts.",
        "Graph-SST2 is split by length, and most of its test phrases occur word for word inside training texts, so a "
        "score partly measures recall. graphshift builds it with another parser, so its scores are not comparable "
        "with published ones.",
    )
}


def dataset_label(dataset: Dataset) -> str:
    return f"{dataset.name} {CAVEAT_MARK}" if dataset.source in CAVEATS else dataset.name


def caveats_of(datasets: Iterable[Dataset]) -> list[Caveat]:
    return list(dict.fromkeys(CAVEATS[dataset.source] for dataset in datasets if dataset.source in CAVEATS))


def caveat_notes(datasets: Iterable[Dataset]) -> list[str]:
    return [f"{CAVEAT_MARK} {caveat.full}" for caveat in caveats_of(datasets)]


def coverage_notes(columns: Sequence[Column]) -> list[str]:
    """What the intervals and tests cover, where any can be made."""
    tested = [column for column in columns if any(test.n > 1 for test in column.tests.values())]
    places = defaultdict(list)
    for column in tested:
        places[_coverage(column, is_counted=len(columns) == 1)].append(column.name)
    return [
        f"Intervals and tests{'' if len(places) == 1 else ' on ' + ', '.join(names)} cover {coverage}."
        for coverage, names in places.items()
    ]


def _coverage(column: Column, is_counted: bool) -> str:
    if column.resampling is None:
        return "the seeds alone, not the draw of the test set, because the predictions of some runs are not on disk"
    groups = column.resampling.groups
    units = "single graphs" if groups.unit == "graph" else f"whole {groups.unit}s"
    if is_counted:
        graphs = f"its {plural(len(groups.of_graphs), 'graph')}"
        units = f"{graphs} one by one" if groups.unit == "graph" else f"the {groups.count:,} {groups.unit}s of {graphs}"
    text = f"the seeds and the draw of the test set, by resampling {units}"
    if groups.shortfall:
        return f"{text}. They may be too sure: the split keeps related graphs together, but {groups.shortfall}"
    return text


def warnings(results: Results) -> list[str]:
    """What makes these results less than those of the whole study."""
    study, found = results.study, []
    of_all = f"of {plural(len(results.outcomes), 'run')}"
    if missing := results.count("missing"):
        found.append(f"Incomplete: {missing:,} {of_all} missing. Scores and tests may still change.")
    if failed := results.count("failed"):
        found.append(f"Incomplete: {failed:,} {of_all} failed. The command graphshift status gives their logs.")
    if diverged := results.count("diverged"):
        found.append(f"{diverged:,} {of_all} diverged. A mean over the other seeds flatters its method.")
    if study.narrowed_to:
        parts = "; ".join(f"{key} {', '.join(names)}" for key, names in study.narrowed_to.items())
        found.append(f"Narrowed to {parts}. This is not the whole study.")
    if study.report.reference not in (None, results.reference):
        found.append(f"The reference, {study.report.reference}, was left out; {results.reference} stands in for it.")
    if on_cpu := sum(outcome.gpu_unusable for outcome in results.outcomes):
        found.append(f"{on_cpu:,} {of_all} could not use the GPU that they were given, and ran on the CPU.")
    return found


def troubled_runs(outcomes: Iterable[Outcome]) -> list[str]:
    """A line for each cell and kind of trouble, naming the seeds."""
    seeds = defaultdict(list)
    for outcome in outcomes:
        cell = f"{outcome.cell.dataset.name} {outcome.cell.method}"
        if outcome.status != "finished":
            seeds[cell, f"{outcome.status} ({outcome.reason})"].append(str(outcome.seed))
        if outcome.gpu_unusable:
            seeds[cell, "ran on the CPU (its GPU was unusable)"].append(str(outcome.seed))
    return [
        f"{cell} seed{'s' if len(numbers) > 1 else ''} {', '.join(numbers)}: {trouble}"
        for (cell, trouble), numbers in seeds.items()
    ]
