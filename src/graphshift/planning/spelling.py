"""Every key of params.yaml, checked against the real classes without opening any data.

A misspelling is refused even where the study that runs does not reach it, since it is often why that study does not.
"""

from graphshift.errors import UserError, suggest
from graphshift.planning.layering import Layers, shared_changes
from graphshift.registry import METHODS
from graphshift.settings.bases import study_settings
from graphshift.settings.params import Scope, StudyParams


def check_params(layers: Layers) -> None:
    params = layers.params
    for entry in layers.datasets.own_entries():
        layers.dataset_settings(entry.name, entry.place, is_shipped=False)
    for entry in layers.methods.own_entries():
        layers.changes_of(METHODS[layers.methods.lineage(entry.name, entry.place)[0]], entry.values, entry.place, [])
    _check_scope(layers, params.defaults, "defaults")
    for name, study in params.studies.items():
        _check_study(layers, name, study)
    study_settings(params, params.study, "study")


def _check_study(layers: Layers, name: str, study: StudyParams) -> None:
    where, whole = f"studies.{name}", study_settings(layers.params, name)
    _check_scope(layers, study, where)
    for dataset in study.datasets:
        layers.datasets.lineage(dataset, f"{where}.datasets")
    for method in study.methods:
        layers.methods.lineage(method, f"{where}.methods")
    for dataset, scope in study.per_dataset.items():
        layers.datasets.lineage(dataset, f"{where}.per_dataset")
        _check_scope(layers, scope, f"{where}.per_dataset.{dataset}")
        for method in scope.more_methods:
            layers.methods.lineage(method, f"{where}.per_dataset.{dataset}.more_methods")
    for method in study.report.names:
        layers.methods.lineage(method, f"{where}.report.names")
    methods = layers.methods.expanded(whole.last("methods"))
    if (reference := study.report.reference) not in (None, *methods):
        problem = f"'{reference}' is not in this study's `methods`."
        raise UserError(f"params.yaml: {where}.report.reference: {problem} {suggest(reference, methods)}")


def _check_scope(layers: Layers, scope: Scope, where: str) -> None:
    shared_changes(vars(scope), where)
    for name, values in scope.method_settings.items():
        place = f"{where}.method_settings.{name}"
        layers.changes_of(METHODS[layers.methods.lineage(name, place)[0]], values, place, [])
