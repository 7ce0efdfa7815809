"""Which settings a data set, or a method on it, ends up with. Later layers win."""

from typing import Any

from graphshift.errors import UserError
from graphshift.graphs.schema import MetricName
from graphshift.registry import BACKBONES, METHODS, SOURCES
from graphshift.settings.base import Settings
from graphshift.settings.bases import StudySettings
from graphshift.settings.checking import parse
from graphshift.settings.params import Params, Values
from graphshift.settings.shared import GROUPS, SplitSettings
from graphshift.settings.variants import Family

Changes = dict[str, Any]  # a method's own settings by name, and the shared ones as `model.NAME` and `training.NAME`


class _PerDataset(Settings):
    per_dataset: dict[str, Values]


class _Scoring(Settings):
    metric: MetricName | None = None  # by default, the source's


class Layers:
    def __init__(self, params: Params) -> None:
        self.params = params
        self.datasets = Family("datasets", params.datasets, SOURCES)
        self.methods = Family("methods", params.methods, METHODS)

    def grid_of(self, study: StudySettings) -> dict[str, list[str]]:
        """The methods that a study runs on each of its data sets."""
        where = f"studies.{study.name}.datasets"
        return {
            dataset: self.methods.expanded(study.methods_on(self.datasets.lineage(dataset, where)))
            for dataset in self.datasets.expanded(study.last("datasets"))
        }

    def dataset_settings(
        self, name: str, where: str, is_shipped: bool
    ) -> tuple[Any, Settings, SplitSettings, str | None]:
        """Its source's class, that source's settings, its split's, and the metric if one is chosen."""
        lineage = self.datasets.lineage(name, where)
        source = SOURCES[lineage[0]]
        values: Changes = {}
        split: Changes = {}
        metric = None
        for entry in self.datasets.entries_along(lineage, is_shipped):
            own = {key: value for key, value in entry.values.items() if key not in ("split", "metric")}
            metric = parse(_Scoring, {"metric": entry.values.get("metric", metric)}, entry.place).metric
            split |= _set_in(parse(SplitSettings, entry.values.get("split", {}), f"{entry.place}.split"))
            values |= _set_in(parse(source.Settings, own, entry.place, also_known=("base", "split", "metric")))
        return source, source.Settings(**values), SplitSettings(**split), metric

    def method_settings(self, study: StudySettings, dataset: str, name: str) -> tuple[Any, Changes, set[str]]:
        """Its class, its settings, and those of them that a variant sets.

        First come the defaults, the study and its data set; then the method, and each variant of it in turn.
        """
        where = f"studies.{study.name}"
        datasets = self.datasets.lineage(dataset, where)
        scopes = [self.params.defaults, *study.scopes_on(datasets)]
        lineage = self.methods.lineage(name, f"{where}.methods")
        method = METHODS[lineage[0]]

        changes: Changes = {}
        of_variants: set[str] = set()
        for scope in scopes:
            changes |= shared_changes(vars(scope), where)
        for ancestor in lineage:
            entries = [entry.values for entry in self.methods.entries_along([ancestor], study.is_shipped)]
            for layer in (*entries, *(scope.method_settings.get(ancestor, {}) for scope in scopes)):
                changes |= (changed := self.changes_of(method, layer, f"methods.{ancestor}", datasets))
                of_variants |= set(changed) if ancestor != method.name else set()
        return method, changes, of_variants

    def changes_of(self, method: Any, entry: dict[str, Any], where: str, datasets: list[str]) -> Changes:
        """What one entry sets for a data set of the lineage `datasets`. All of the entry is checked."""
        own = {key: value for key, value in entry.items() if key not in (*GROUPS, "per_dataset")}
        also_known = ("base", "per_dataset", *GROUPS)
        changes = _set_in(parse(method.Settings, own, where, also_known)) | shared_changes(entry, where)
        per_dataset = parse(_PerDataset, {"per_dataset": entry.get("per_dataset", {})}, where).per_dataset
        by_dataset = {}
        for dataset, values in per_dataset.items():
            self.datasets.lineage(dataset, f"{where}.per_dataset")
            by_dataset[dataset] = self.changes_of(method, values, f"{where}.per_dataset.{dataset}", datasets)
        for dataset in datasets:
            changes |= by_dataset.get(dataset, {})
        return changes


def shared_changes(entry: dict[str, Any], where: str) -> Changes:
    changes = {
        f"{group}.{key}": value
        for group, settings in GROUPS.items()
        for key, value in _set_in(parse(settings, entry.get(group, {}), f"{where}.{group}")).items()
    }
    if "model.backbone" in changes:
        try:
            BACKBONES[changes["model.backbone"]]
        except UserError as error:
            raise UserError(f"params.yaml: {where}.model.backbone: {error}") from None
    return changes


def _set_in(settings: Settings) -> Changes:
    return settings.model_dump(exclude_unset=True)
