"""The bootstrap of one data set's test graphs, from the predictions that its runs stored."""

from dataclasses import dataclass

from graphshift.report.groups import Groups, find_groups
from graphshift.report.predictions import Predictions
from graphshift.scoring.bootstrap import Bootstrap, bootstrap
from graphshift.study.plan import Dataset


@dataclass(frozen=True)
class Resampling:
    groups: Groups
    scores: Bootstrap


def resample(dataset: Dataset, predicted: Predictions) -> Resampling:
    groups = find_groups(dataset, predicted.ids)
    return Resampling(groups, bootstrap(dataset.metric, predicted.y, predicted.by_method(), groups.of_graphs))
