"""From a method's layered settings to its cell, with the key that its runs lie under."""

from typing import Any

from graphshift.errors import UserError, suggest
from graphshift.estimators.ensemble import Ensemble
from graphshift.graphs.schema import Schema
from graphshift.keys.added_settings import keyed
from graphshift.keys.digests import digest
from graphshift.keys.identities import code_digest, identities
from graphshift.keys.parts import BLENDING, EVALUATION, TRAINING, metric_part, registered_part
from graphshift.nn.suitability import network_objection, unread_setting
from graphshift.planning.layering import Changes
from graphshift.registry import BACKBONES, DERIVED, METHODS
from graphshift.settings.shared import ModelSettings, TrainingSettings
from graphshift.study.plan import RUNS, Cell, Dataset, Derived


def resolve_cell(
    dataset: Dataset, schema: Schema, name: str, method: Any, changes: Changes, drawn: Changes | None = None
) -> Cell:
    settings, asked, training = typed_settings(method, changes)
    model = method.network(settings, asked)
    wanted = wanted_features(method, settings, model)
    wanted |= {"molecules": {}} if method.reads_fingerprints and schema.has_smiles else {}
    derived = [resolve_derived(dataset, *each) for each in wanted.items()]

    resolved = {"settings": settings}
    parts, unsuited = [registered_part(METHODS, method.name), TRAINING, metric_part(dataset.metric)], None
    if method.is_network:
        resolved |= {"model": model, "training": training}
        parts.append(registered_part(BACKBONES, model.backbone))
        unsuited = unread_setting(asked) or training.objection() or network_objection(model, schema, method)
    unread: dict[str, Any] = {"model": {}, "training": {}}
    hashed = unread | {group: keyed(values) for group, values in resolved.items()}
    hashed |= {} if dataset.metric == schema.metric else {"metric": dataset.metric}
    inputs = [folder.as_posix() for folder in (dataset.split_folder, *(each.folder for each in derived))]
    key_inputs = [method.name, hashed, inputs, code_digest(parts)]
    return Cell(
        dataset=dataset,
        method=name,
        base=method.name,
        **unread | {group: values.model_dump() for group, values in resolved.items()},
        fixed_network=method.fixed_network,
        step_cost=method.step_cost,
        derived=derived,
        uses_oracle=method.uses_oracle(settings, schema),
        objection=unsuited or _objection(method, settings, schema, training),
        folder=RUNS / dataset.name / name / digest(*key_inputs),
        key_inputs=key_inputs,
        code=identities(parts),
        evaluation=code_digest([EVALUATION]),
        drawn=drawn or {},
    )


def typed_settings(method: Any, changes: Changes) -> tuple[Any, ModelSettings, TrainingSettings]:
    groups: dict[str, dict[str, Any]] = {"": {}, "model": {}, "training": {}}
    for path, value in changes.items():
        group, _, key = path.rpartition(".")
        groups[group][key] = value
    return method.Settings(**groups[""]), ModelSettings(**groups["model"]), TrainingSettings(**groups["training"])


def wanted_features(method: Any, settings: Any, model: ModelSettings) -> dict[str, dict[str, Any]]:
    """The derived features that a run reads, each with its settings."""
    cycles = {"node-cycles": {"max_cycle": model.node_cycles}} if method.is_network and model.node_cycles else {}
    return method.derived_features(settings) | cycles


def resolve_derived(dataset: Dataset, name: str, values: dict[str, Any]) -> Derived:
    derivation = DERIVED[name]
    settings = derivation.Settings(**values)
    split = dataset.split_folder.name if derivation.reads_split else None
    key = digest(keyed(settings), split, code_digest([registered_part(DERIVED, name)]))
    folder = dataset.folder / "features" / f"{name}-{key}"
    reads = {"reads_split": derivation.reads_split, "reads_smiles": derivation.reads_smiles}
    return Derived(name=name, settings=settings.model_dump(), folder=folder, **reads)


def _objection(method: Any, settings: Any, schema: Schema, training: TrainingSettings) -> str | None:
    if method.is_network and training.sampling == "class-balanced" and not schema.classes:
        return "a regression has no classes to balance. Set `training.sampling` to `shuffled`."
    return method.objection(settings, schema, training)


def join_ensembles(cells: list[Cell], where: str) -> None:
    """Give each ensemble among a study's cells its members, and a key made of theirs."""
    for cell in cells:
        if cell.base != Ensemble.name:
            continue
        others = {c.method: c for c in cells if c.dataset.name == cell.dataset.name and c.base != Ensemble.name}
        for name in cell.settings["members"]:
            if name not in others:
                problem = f"'{name}' is a member of '{cell.method}', but not a method of this study."
                raise UserError(f"params.yaml: {where}.methods: {problem} {suggest(name, others)}")
        cell.members = [other for name, other in others.items() if name in (cell.settings["members"] or others)]
        cell.weights = Ensemble.weights([METHODS[member.base].is_network for member in cell.members])
        folders = [member.folder.as_posix() for member in cell.members]
        cell.folder = cell.folder.with_name(digest(folders, cell.weights, code_digest([BLENDING])))
        cell.objection = _ensemble_objection(cell)
        cell.trials, cell.is_chosen = [], True


def _ensemble_objection(cell: Cell) -> str | None:
    if cell.trials:
        return "an ensemble cannot be part of a tuned study. Fix the winners' settings in a study without `tuning:`."
    if len(cell.members) < 2:
        return "an ensemble needs two or more other methods in its study."
    return next((f"nor can its member '{each.method}'." for each in cell.members if each.objection), None)
