"""A study's runs as cells and columns, with their statistics."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Any

from graphshift.errors import UserError
from graphshift.graphs.store import GraphStore
from graphshift.report.environments import Environments, environments_of
from graphshift.report.names import display_names
from graphshift.report.outcomes import Outcome
from graphshift.report.predictions import Predictions, read_predictions
from graphshift.report.resampling import Resampling, resample
from graphshift.report.units import FRACTIONS, Unit
from graphshift.scoring import statistics
from graphshift.scoring.metrics import METRICS
from graphshift.scoring.statistics import TIE_DIGITS, Difference, Draw, Draws, Estimate, Interval
from graphshift.shift.shortcuts import Shortcut, find_shortcuts
from graphshift.study.plan import Cell, Dataset, Study
from graphshift.study.records import SPLIT
from graphshift.tensor_files import read_tensors

# How far a validation score may trail the reference's. An error has no points, so its limit is a share.
MOST_POINTS_BELOW, MOST_ERROR_ABOVE = 0.10, 0.25
MOST_NAMED = 4


@dataclass(frozen=True)
class CellResult:
    cell: Cell
    name: str  # for people
    outcomes: list[Outcome]  # one for each planned seed
    draw: Draw | None  # of the mean test score; unknown without predictions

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

    @property
    def seed_interval(self) -> Interval | None:
        highest = 1.0 if self.cell.dataset.metric in FRACTIONS else math.inf
        return statistics.within(test.interval, 0.0, highest) if (test := self.estimate()) else None

    @property
    def interval(self) -> Interval | None:
        """Of the mean test score, over all that can be covered."""
        if self.draw and (test := self.estimate()):
            return statistics.full_interval(test, self.draw, self.cell.dataset.metric in FRACTIONS)
        return self.seed_interval


@dataclass(frozen=True)
class Column:
    """Every method on one data set. Its tests cover the draw of the test graphs too, unless they are named `seed_`."""

    dataset: Dataset
    cells: dict[str, CellResult]
    reference: str
    resampling: Resampling | None  # without it, all covers the seeds alone

    @property
    def name(self) -> str:
        return self.dataset.name

    @property
    def reference_name(self) -> str:
        return self.cells[self.reference].name if self.reference in self.cells else self.reference

    @property
    def unit(self) -> Unit:
        return Unit.of(self.dataset.metric)

    @property
    def higher_is_better(self) -> bool:
        return METRICS[self.dataset.metric].higher_is_better

    @property
    def draws(self) -> Draws | None:
        return self.resampling.scores.draw if self.resampling else None

    def predictions(self) -> Predictions | None:
        """Read anew each time, so that a large study holds only one data set's."""
        return read_predictions([run for cell in self.cells.values() for run in cell.outcomes])

    @cached_property
    def environments(self) -> list[Environments]:
        predicted = self.predictions() if self.dataset.columns else None
        return environments_of(self.dataset, predicted) if predicted else []

    @cached_property
    def shortcuts(self) -> list[Shortcut]:
        """Empty where the store or the split is not on this disk."""
        try:
            store, (parts, _) = GraphStore(self.dataset.folder), read_tensors(self.dataset.split_folder / SPLIT)
        except UserError:
            return []
        return find_shortcuts(store, parts, METRICS[self.dataset.metric])

    @cached_property
    def tests(self) -> dict[str, Estimate]:
        return {method: test for method, cell in self.cells.items() if (test := cell.estimate())}

    @cached_property
    def contenders(self) -> dict[str, Estimate]:
        """An oracle is given labels that the others lack, so it takes no part in the contest for best."""
        return {method: test for method, test in self.tests.items() if not self.cells[method].cell.is_oracle}

    @cached_property
    def differences(self) -> dict[str, Difference]:
        return self._against_reference(self.draws)

    @cached_property
    def seed_differences(self) -> dict[str, Difference]:
        return self._against_reference(None)

    @cached_property
    def leaders(self) -> list[str]:
        return statistics.leaders(self.contenders, self.higher_is_better, self.draws)

    @cached_property
    def seed_leaders(self) -> list[str]:
        return statistics.leaders(self.contenders, self.higher_is_better)

    @cached_property
    def best(self) -> list[str]:
        """The bold ones: the best mean and any that equal it, unless there are too few seeds to test it."""
        return [method for method in self.leaders if self.ranks[method] == self.ranks[self.leaders[0]]]

    @cached_property
    def ranks(self) -> dict[str, float]:
        return statistics.ranks({method: test.mean for method, test in self.contenders.items()}, self.higher_is_better)

    @cached_property
    def network(self) -> dict[str, Any]:
        """The reference's, or if that is no network the one that most methods have."""
        if self.reference in self.cells and (model := self.cells[self.reference].cell.network):
            return model
        models = [each.cell.network for each in self.cells.values() if each.cell.network]
        return max(models, key=models.count, default={})

    def network_changes(self, method: str) -> dict[str, Any]:
        return {key: value for key, value in self.cells[method].cell.network.items() if value != self.network[key]}

    def has_low_validation(self, method: str) -> bool:
        if method not in self.tests or self.reference not in self.tests:
            return False
        own, usual = (fmean(self.cells[each].values("val")) for each in (method, self.reference))
        if self.higher_is_better:
            return round(usual - own, TIE_DIGITS) > MOST_POINTS_BELOW
        return own > (1 + MOST_ERROR_ABOVE) * usual

    def verdict(self, method: str) -> str:
        """`better` or `worse` than the reference, or nothing where the test does not tell."""
        return self._judge(self.differences.get(method))

    def seed_verdict(self, method: str) -> str:
        return self._judge(self.seed_differences.get(method))

    def named(self, methods: list[str]) -> str:
        """For a sentence."""
        if len(methods) > MOST_NAMED:
            return f"{len(methods)} of the methods"
        *others, last = (self.cells[method].name for method in methods)
        return f"{', '.join(others)} and {last}" if others else last

    def has(self, metric: str) -> bool:
        return any(cell.values(metric) for cell in self.cells.values())

    def _against_reference(self, draws: Draws | None) -> dict[str, Difference]:
        widest = 1.0 if self.dataset.metric in FRACTIONS else math.inf
        return {
            method: replace(found, interval=statistics.within(found.interval, -widest, widest))
            for method, found in statistics.against_reference(self.tests, self.reference, draws).items()
        }

    def _judge(self, difference: Difference | None) -> str:
        if difference is None or not difference.is_significant:
            return ""
        return "better" if (difference.value > 0) == self.higher_is_better else "worse"


class Results:
    def __init__(self, study: Study, outcomes: list[Outcome]) -> None:
        self.study, self.outcomes = study, outcomes
        # Narrowing a study can leave its reference out.
        self.reference = study.report.reference if study.report.reference in study.methods else study.methods[0]
        self.names = display_names(study)
        self.columns = [self._column(dataset) for dataset in study.datasets]
        self.cells = [cell for column in self.columns for cell in column.cells.values()]
        self.oracles = {cell.method for cell in study.cells if cell.is_oracle}

    def _column(self, dataset: Dataset) -> Column:
        outcomes = [outcome for outcome in self.outcomes if outcome.cell.dataset.name == dataset.name]
        resampling = resample(dataset, predicted) if (predicted := read_predictions(outcomes)) else None
        draws = {method: resampling.scores.draw(method) for method in resampling.scores.means} if resampling else {}
        runs = defaultdict(list)
        for outcome in outcomes:
            runs[outcome.cell.method].append(outcome)
        cells = {
            method: CellResult(own[0].cell, self.names[method], own, draws.get(method)) for method, own in runs.items()
        }
        return Column(dataset, cells, self.reference, resampling)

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
