"""From params.yaml to the plan of one study. Only that study's data is opened."""

from pathlib import Path

from graphshift.errors import UserError
from graphshift.graphs.schema import Schema
from graphshift.keys.added_settings import keyed
from graphshift.keys.digests import digest, file_stamp
from graphshift.keys.identities import code_digest
from graphshift.keys.parts import DATA_STAGES, DELIVERY, EVALUATION, SPLIT_RULES, SPLITTING, registered_part
from graphshift.planning.cells import join_ensembles, resolve_cell, resolve_derived
from graphshift.planning.layering import Layers
from graphshift.planning.rehearsal import rehearse_plug_ins
from graphshift.planning.spelling import check_params
from graphshift.registry import SOURCES
from graphshift.scoring.metrics import METRICS
from graphshift.settings.bases import StudySettings, study_names, study_settings
from graphshift.settings.params import Params, Tuning
from graphshift.settings.reporting import ReportSettings
from graphshift.settings.search import draw_trial
from graphshift.splits.options import resolve_split
from graphshift.study.plan import DATA, RUNS, Cell, Dataset, Delivery, Plan, Study
from graphshift.study.plugins import load_plugins


def make_plan(params: Params, name: str | None = None) -> Plan:
    """By default of the study that params.yaml names."""
    planner = Planner(params)
    study = planner.study(params.study if name is None else name)
    rehearse_plug_ins(study, planner.schema_of)
    return Plan(study=study, mlflow=params.mlflow, plugins=params.plugins, watched=planner.watched)


class Planner:
    def __init__(self, params: Params) -> None:
        load_plugins(params.plugins)
        self.params, self.layers = params, Layers(params)
        self.watched = {file: file_stamp(Path(file)) for file in params.plugins}
        self._datasets: dict[tuple[str, bool], tuple[Dataset, Schema]] = {}
        check_params(self.layers)

    def schema_of(self, dataset: Dataset) -> Schema:
        return next(schema for planned, schema in self._datasets.values() if planned.folder == dataset.folder)

    def every_study(self) -> list[Study]:
        return [self.study(name) for name in study_names(self.params)]

    def study(self, name: str) -> Study:
        settings = study_settings(self.params, name)
        study = self._study(settings, self.layers.grid_of(settings))
        return study.model_copy(update={"delivery": _delivery(settings, study.cells)})

    def one_cell(self, study: str, dataset: str, method: str) -> Study:
        """Any method on any data set, under a study's settings."""
        for family, name in ((self.layers.datasets, dataset), (self.layers.methods, method)):
            if name in family.grids:
                raise UserError(f"'{name}' is a grid. Name one of its variants: {', '.join(family.grids[name])}.")
            family.lineage(name, where=None)
        return self._study(study_settings(self.params, study), {dataset: [method]})

    def _study(self, settings: StudySettings, grid: dict[str, list[str]]) -> Study:
        name, seeds = settings.name, settings.last("seeds")
        cells = [self._cell(settings, dataset, method) for dataset in grid for method in grid[dataset]]
        join_ensembles(cells, f"studies.{name}")
        report = settings.merged("report", ReportSettings)
        if report.reference not in [cell.method for cell in cells]:  # a base's, whose methods were replaced
            report = report.model_copy(update={"reference": None})
        compared = {cell.dataset.name: cell.dataset for cell in cells if "shift" in report.analyses}
        return Study(
            name=name,
            description=settings.description,
            cells=cells,
            seeds=seeds,
            trial_seed=seeds[0],
            report=report,
            shifts={each: resolve_derived(dataset, "shift", {}) for each, dataset in compared.items()},
        )

    def _cell(self, study: StudySettings, dataset_name: str, name: str) -> Cell:
        if (key := (dataset_name, study.is_shipped)) not in self._datasets:
            self._datasets[key] = self._dataset(*key)
        dataset, schema = self._datasets[key]
        method, changes, pinned = self.layers.method_settings(study, dataset_name, name)
        cell, tuning = resolve_cell(dataset, schema, name, method, changes), study.merged("tuning", Tuning)
        if tuning.trials:
            # What a variant sets is what it stands for, so the search leaves it alone.
            space = {key: values for key, values in method.search_space.items() if key not in pinned}
            # The first trial is the study's own settings, so tuning can only improve on them.
            draws = [{}, *(draw_trial(space, tuning.seed, trial) for trial in range(1, tuning.trials))]
            cell.trials = [resolve_cell(dataset, schema, name, method, changes | drawn, drawn) for drawn in draws]
            cell.is_chosen = False
        return cell

    def _dataset(self, name: str, is_shipped: bool) -> tuple[Dataset, Schema]:
        source, settings, asked, metric = self.layers.dataset_settings(name, f"datasets.{name}", is_shipped)
        origin = source(settings)
        try:
            self.watched |= {str(file): file_stamp(file) for file in origin.input_files()}
            schema, split, identity = origin.schema(), resolve_split(asked, origin), origin.identity()
            if objection := METRICS[metric or schema.metric].objection(len(schema.classes)):
                raise UserError(f"{objection}. Choose another `metric`.")
        except UserError as error:
            raise UserError(f"params.yaml: datasets.{name}: {error}") from None
        folder = (
            DATA / source.name / digest(identity, code_digest([registered_part(SOURCES, source.name), DATA_STAGES]))
        )
        # A source's own split leaves the readers out of its key, so a change to them retrains no benchmark.
        rules = [] if split.by == "source" and not split.folds else [SPLIT_RULES]
        dataset = Dataset(
            name=name,
            source=source.name,
            settings=settings.model_dump(),
            split=split.model_dump(),
            metric=metric or schema.metric,
            classes=schema.classes,
            endpoints=schema.endpoints,
            columns=list(schema.columns),
            is_downloaded=bool(source.upstream),
            missing_dependencies=source.missing_dependencies(settings),
            folder=folder,
            split_folder=folder / "splits" / digest(keyed(split), code_digest([SPLITTING, *rules])),
        )
        return dataset, schema


def _delivery(study: StudySettings, cells: list[Cell]) -> Delivery | None:
    """Never the base's, because two studies would then replace each other's model."""
    if study.own.deliver is None:
        return None
    if len({cell.dataset.name for cell in cells}) > 1 or cells[0].dataset.source != "file":
        problem = "this needs exactly one data set, with `base: file`."
        raise UserError(f"params.yaml: studies.{study.name}.deliver: {problem}")
    candidates = [each.folder.as_posix() for cell in cells for each in cell.trials or [cell]]
    key = digest(candidates, study.last("seeds"), code_digest([DELIVERY, EVALUATION]))
    return Delivery(folder=RUNS / ".deliveries" / key, model_folder=Path(study.own.deliver))
