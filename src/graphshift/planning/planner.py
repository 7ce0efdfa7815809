"""From params.yaml to the plan: layer the settings, check them against the real classes, and compute the keys."""

from pathlib import Path
from typing import Any

from graphshift.errors import UserError, suggest
from graphshift.graphs.schema import Schema
from graphshift.keys.added_settings import keyed
from graphshift.keys.digests import digest, file_stamp
from graphshift.keys.identities import code_digest
from graphshift.keys.parts import DATA_STAGES, DELIVERY, EVALUATION, SPLIT_RULES, SPLITTING, registered_part
from graphshift.planning.cells import Changes, join_ensembles, resolve_cell, resolve_derived
from graphshift.registry import BACKBONES, METHODS, SOURCES
from graphshift.settings.base import Settings
from graphshift.settings.checking import parse
from graphshift.settings.params import Params, Scope, StudyParams, Values
from graphshift.settings.search import draw_trial
from graphshift.settings.shared import GROUPS, SplitSettings
from graphshift.settings.variants import Family
from graphshift.splits.options import resolve_split
from graphshift.study.plan import DATA, RUNS, Cell, Dataset, Delivery, Plan, Study
from graphshift.study.plugins import load_plugins


class _PerDataset(Settings):
    per_dataset: dict[str, Values]


def make_plan(params: Params) -> Plan:
    load_plugins(params.plugins)
    planner = _Planner(params)
    planner.watch([Path(file) for file in params.plugins])
    planner.check_every_entry()
    studies = {name: planner.study(name, study) for name, study in params.studies.items()}
    if params.study not in studies:
        raise UserError(f"params.yaml: study: there is no study '{params.study}'. {suggest(params.study, studies)}")
    return Plan(
        default_study=params.study,
        mlflow=params.mlflow,
        plugins=params.plugins,
        studies=studies,
        watched=planner.watched,
    )


class _Planner:
    def __init__(self, params: Params) -> None:
        self.params = params
        self.datasets = Family("datasets", params.datasets, SOURCES)
        self.methods = Family("methods", params.methods, METHODS)
        self.resolved: dict[str, Dataset] = {}
        self.schemas: dict[str, Schema] = {}
        self.watched: dict[str, str] = {}

    def check_every_entry(self) -> None:
        """A misspelling is refused even where no study reaches it, since it is often why none does."""
        for name in self.params.datasets:
            self.dataset(name, f"datasets.{name}")
        entries = [(name, f"methods.{name}", entry) for name, entry in self.params.methods.items()]
        scopes: list[tuple[str, Scope]] = [("defaults", self.params.defaults)]
        for name, study in self.params.studies.items():
            scopes.append((f"studies.{name}", study))
            for dataset, own in study.per_dataset.items():
                self.datasets.lineage(dataset, f"studies.{name}.per_dataset")
                scopes.append((where := f"studies.{name}.per_dataset.{dataset}", own))
                for method_name in own.more_methods:
                    self.methods.lineage(method_name, f"{where}.more_methods")
        for where, scope in scopes:
            _shared_changes(vars(scope), where)
            entries += [(name, f"{where}.method_settings.{name}", v) for name, v in scope.method_settings.items()]
        for name, where, entry in entries:
            method = METHODS[self.methods.lineage(name, where)[0]]
            if where == f"methods.{name}":
                entry = {key: value for key, value in entry.items() if key != "base"}
            self.changes_of(method, entry, where, [])

    def study(self, name: str, study: StudyParams) -> Study:
        if (reference := study.report.reference) not in (None, *study.methods):
            where = f"params.yaml: studies.{name}.report.reference"
            problem = f"'{reference}' is not in this study's `methods`."
            raise UserError(f"{where}: {problem} {suggest(reference, study.methods)}")
        cells = [
            self.cell(name, study, dataset, method)
            for dataset in study.datasets
            for method in study.methods_on(self.datasets.lineage(dataset, f"studies.{name}.datasets"))
        ]
        join_ensembles(cells, f"studies.{name}")
        compared = study.datasets if "shift" in study.report.analyses else []
        return Study(
            name=name,
            description=study.description,
            cells=cells,
            seeds=study.seeds,
            trial_seed=study.seeds[0],
            report=study.report,
            shifts={each: resolve_derived(self.resolved[each], "shift", {}) for each in compared},
            delivery=_delivery(name, study, cells),
        )

    def watch(self, files: list[Path]) -> None:
        self.watched |= {str(file): file_stamp(file) for file in files}

    def dataset(self, name: str, where: str) -> Dataset:
        if name not in self.resolved:
            self.resolved[name] = self.resolve_dataset(name, where)
        return self.resolved[name]

    def resolve_dataset(self, name: str, where: str) -> Dataset:
        lineage = self.datasets.lineage(name, where)
        source = SOURCES[lineage[0]]
        values: Changes = {}
        limits: Changes = {}
        for _, place, entry in self.datasets.entries_along(lineage):
            limits |= _set_in(parse(SplitSettings, entry.pop("split", {}), f"{place}.split"))
            values |= _set_in(parse(source.Settings, entry, place, also_known=("base", "split")))
        settings = source.Settings(**values)
        origin = source(settings)
        try:
            self.watch(origin.input_files())
            schema = self.schemas[name] = origin.schema()
            split = resolve_split(SplitSettings(**limits), origin)
            code = code_digest([registered_part(SOURCES, source.name), DATA_STAGES])
            folder = DATA / source.name / digest(origin.identity(), code)
        except UserError as error:
            raise UserError(f"params.yaml: datasets.{name}: {error}") from None
        # A source's own split leaves the readers out of its key, so a change to them retrains no benchmark.
        rules = [] if split.by == "source" else [SPLIT_RULES]
        return Dataset(
            name=name,
            source=source.name,
            settings=settings.model_dump(),
            split=split.model_dump(),
            metric=schema.metric,
            classes=schema.classes,
            is_downloaded=bool(source.upstream),
            missing_dependencies=source.missing_dependencies(settings),
            folder=folder,
            split_folder=folder / "splits" / digest(keyed(split), code_digest([SPLITTING, *rules])),
        )

    def cell(self, study_name: str, study: StudyParams, dataset_name: str, name: str) -> Cell:
        """Later layers win: the defaults, the study, its data set; then the method, and each variant of it in turn."""
        where = f"studies.{study_name}"
        dataset = self.dataset(dataset_name, f"{where}.datasets")
        dataset_names = self.datasets.lineage(dataset_name, where)
        scopes = [self.params.defaults, study, *study.scopes_along(dataset_names)]
        lineage = self.methods.lineage(name, f"{where}.methods")
        method = METHODS[lineage[0]]

        changes: Changes = {}
        pinned = set()  # what a variant sets is what it stands for, so the search leaves it alone
        for scope in scopes:
            changes |= _shared_changes(vars(scope), where)
        for ancestor, place, entry in self.methods.entries_along(lineage):
            for layer in (entry, *(scope.method_settings.get(ancestor, {}) for scope in scopes)):
                changes |= (changed := self.changes_of(method, layer, place, dataset_names))
                pinned |= set(changed) if ancestor != method.name else set()

        cell = resolve_cell(dataset, schema := self.schemas[dataset_name], name, method, changes)
        if study.tuning.trials:
            space = {key: values for key, values in method.search_space.items() if key not in pinned}
            # The first trial is the study's own settings, so tuning can only improve on them.
            draws = [{}, *(draw_trial(space, study.tuning.seed, n) for n in range(1, study.tuning.trials))]
            cell.trials = [resolve_cell(dataset, schema, name, method, changes | drawn, drawn) for drawn in draws]
            cell.is_chosen = False
        return cell

    def changes_of(self, method: Any, entry: dict[str, Any], where: str, dataset_names: list[str]) -> Changes:
        """What one entry sets for a data set of this lineage. All of the entry is checked."""
        own = {key: value for key, value in entry.items() if key not in (*GROUPS, "per_dataset")}
        also_known = ("base", "per_dataset", *GROUPS)
        changes = _set_in(parse(method.Settings, own, where, also_known)) | _shared_changes(entry, where)
        by_dataset = {}
        for dataset, values in parse(
            _PerDataset, {"per_dataset": entry.get("per_dataset", {})}, where
        ).per_dataset.items():
            self.datasets.lineage(dataset, f"{where}.per_dataset")
            by_dataset[dataset] = self.changes_of(method, values, f"{where}.per_dataset.{dataset}", dataset_names)
        for dataset in dataset_names:
            changes |= by_dataset.get(dataset, {})
        return changes


def _delivery(name: str, study: StudyParams, cells: list[Cell]) -> Delivery | None:
    if study.deliver is None:
        return None
    if len(study.datasets) > 1 or cells[0].dataset.source != "file":
        raise UserError(f"params.yaml: studies.{name}.deliver: this needs exactly one data set, with `base: file`.")
    candidates = [each.folder.as_posix() for cell in cells for each in cell.trials or [cell]]
    key = digest(candidates, study.seeds, code_digest([DELIVERY, EVALUATION]))
    return Delivery(folder=RUNS / ".deliveries" / key, model_folder=Path(study.deliver))


def _set_in(settings: Settings) -> Changes:
    return settings.model_dump(exclude_unset=True)


def _shared_changes(entry: dict[str, Any], where: str) -> Changes:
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
