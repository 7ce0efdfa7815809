"""A study's runs as cells and columns, with their statistics."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from graphshift.report.outcomes import Outcome
from graphshift.report.units import Unit
from graphshift.scoring import statistics
from graphshift.scoring.metrics import METRICS
from graphshift.scoring.statistics import Difference, Estimate
from graphshift.study.plan import Cell, Dataset, Study


@dataclass(frozen=True)
class CellResult:
    cell: Cell
    outcomes: list[Outcome]  # one for each planned seed

    @property
    def method(self) -> str:
        return self.cell.method

    @property
    def finished(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.status == "finished"]

    def values(self, metric: str) -> list[float]:
        return [outcome.metrics[metric] for outcome in self.finished if metric in outcome.metrics]

    def estimate(self, metric: str = "test") -> Estimate | None:
        return statistics.estimate(self.values(metric))


@dataclass(frozen=True)
class Column:
    """Every method on one data set."""

    dataset: Dataset
    cells: dict[str, CellResult]
    reference: str

    @property
    def name(self) -> str:
        return self.dataset.name

    @property
    def unit(self) -> Unit:
        return Unit.of(self.dataset.metric)

    @property
    def higher_is_better(self) -> bool:
        return METRICS[self.dataset.metric].higher_is_better

    @cached_property
    def tests(self) -> dict[str, Estimate]:
        return {method: test for method, cell in self.cells.items() if (test := cell.estimate())}

    @cached_property
    def contenders(self) -> dict[str, Estimate]:
        """An oracle row is given labels that the others lack, so it takes no part in the contest for best."""
        return {method: test for method, test in self.tests.items() if not self.cells[method].cell.uses_oracle}

    @cached_property
    def differences(self) -> dict[str, Difference]:
        return statistics.against_reference(self.tests, self.reference)

    @cached_property
    def leaders(self) -> list[str]:
        return statistics.leaders(self.contenders, self.higher_is_better)

    @cached_property
    def ranks(self) -> dict[str, float]:
        return statistics.ranks({method: test.mean for method, test in self.contenders.items()}, self.higher_is_better)

    def verdict(self, method: str) -> str:
        """`better` or `worse` than the reference, or nothing where the test does not tell."""
        difference = self.differences.get(method)
        if difference is None or not difference.is_significant:
            return ""
        return "better" if (difference.value > 0) == self.higher_is_better else "worse"

    def has(self, metric: str) -> bool:
        return any(cell.values(metric) for cell in self.cells.values())


class Results:
    def __init__(self, study: Study, outcomes: list[Outcome]) -> None:
        self.study, self.outcomes = study, outcomes
        # Narrowing a study can leave its reference out.
        self.reference = study.report.reference if study.report.reference in study.methods else study.methods[0]
        runs = defaultdict(list)
        for outcome in outcomes:
            runs[outcome.cell.dataset.name, outcome.cell.method].append(outcome)
        self.cells = [CellResult(cell, runs[cell.dataset.name, cell.method]) for cell in study.cells]
        self.columns = [
            Column(dataset, {c.method: c for c in self.cells if c.cell.dataset.name == dataset.name}, self.reference)
            for dataset in study.datasets
        ]
        self.oracles = {cell.method for cell in study.cells if cell.uses_oracle}

    def count(self, *statuses: str) -> int:
        return sum(outcome.status in statuses for outcome in self.outcomes)

    @cached_property
    def ranked_columns(self) -> list[Column]:
        """Those in which every ranked method has a score: a gap would flatter the methods below it."""
        ranked = set(self.study.methods) - self.oracles
        return [column for column in self.columns if len(ranked) > 1 and ranked <= set(column.tests)]

    @cached_property
    def mean_ranks(self) -> dict[str, float]:
        if len(self.ranked_columns) < 2:
            return {}
        methods = [method for method in self.study.methods if method not in self.oracles]
        ranks = [
            statistics.ranks({method: column.tests[method].mean for method in methods}, column.higher_is_better)
            for column in self.ranked_columns
        ]
        return {method: fmean(rank[method] for rank in ranks) for method in methods}
