"""All that params.yaml can name or set, from the classes that check it."""

import inspect
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from graphshift.registry import BACKBONES, METHODS, SOURCES, Registry
from graphshift.report.names import BUILT_IN
from graphshift.report.units import setting
from graphshift.settings.params import DatasetScope, Params, StudyParams, Tuning
from graphshift.settings.reporting import ReportSettings
from graphshift.settings.search import LogUniform, SearchSpace
from graphshift.settings.shared import ModelSettings, SplitSettings, TrainingSettings
from graphshift.settings.shipped import shipped_entries, shipped_studies
from tools.reference.writing import Blocks, comments_of, docstring, plain, sentence, table

SHIPPED = "../../src/graphshift/settings/shipped"
GROUPS: dict[str, type[BaseModel]] = {
    "The top level": Params,
    "A study": StudyParams,
    "An entry of per_dataset": DatasetScope,
    "model": ModelSettings,
    "training": TrainingSettings,
    "tuning": Tuning,
    "report": ReportSettings,
    "A data set's split": SplitSettings,
}


def settings_page() -> Blocks:
    yield "# Settings"
    yield "These are the keys of `params.yaml`. [Defining a study](../settings.md) shows how they fit together."
    for title, settings in GROUPS.items():
        yield f"## {title}"
        yield from _settings_table(settings)


def studies_page() -> Blocks:
    yield "# Shipped studies"
    yield "Each runs by its name, as in `./run --config study=molhiv`."
    rows = [
        [f"[`{name}`]({SHIPPED}/studies/{name}.yaml)", plain(each.description)]
        for name, each in sorted(shipped_studies().items())
    ]
    yield table(["Study", "Purpose"], rows)


def methods_page() -> Blocks:
    yield "# Methods"
    yield (
        "R is the mean loss of a batch, and R_e that of environment e. [Methods](../methods.md) gives the departures "
        f"from each paper. The shipped studies [change some defaults]({SHIPPED}/methods.yaml)."
    )
    for name, method in _built_in(METHODS):
        yield f"## {name}"
        yield f"Tables call it {BUILT_IN[name]}. [Its source]({_source_of(method)})."
        yield from docstring(method)
        yield from _settings_table(method.Settings)
        if method.search_space:
            yield f"Tuning searches {_searched(method.search_space)}."
        yield from _variants("methods", name)


def backbones_page() -> Blocks:
    yield "# Backbones"
    yield "Below, j -> i is an edge, w_ji its weight and e_ji its features. See [Backbones](../backbones.md)."
    for name, backbone in _built_in(BACKBONES):
        yield f"## {name}"
        yield from docstring(backbone)


def data_sets_page() -> Blocks:
    yield "# Data sets"
    yield "Each also takes [`split`](settings.md#a-data-sets-split) and `metric`. See [Data sets](../datasets.md)."
    for name, source in _built_in(SOURCES):
        yield f"## {name}"
        yield from docstring(source)
        yield from _settings_table(source.Settings)
        yield from _variants("datasets", name)
        if upstream := [*source.upstream, *source.smiles_upstream]:
            rows = [
                [", ".join(f"`{file}`" for file in each.files), f"[{each.url.rpartition('/')[2]}]({each.url})"]
                for each in upstream
            ]
            yield table(["Files in a mirror", "Downloaded from"], rows)


def meanings(settings: type[BaseModel]) -> dict[str, str]:
    """The comment on each setting, from the nearest class that defines it."""
    owners = [each for each in reversed(settings.__mro__) if each.__module__.startswith("graphshift.")]
    comments = {name: text for owner in owners for name, text in comments_of(owner).items()}
    return {name: comments[name] for name in settings.model_fields}


def _built_in(registry: Registry) -> list[tuple[str, Any]]:
    return [(name, registry[name]) for name in registry.names()]


def _source_of(owner: type) -> str:
    return f"../../src/{inspect.getmodule(owner).__name__.replace('.', '/')}.py"  # type: ignore[union-attr]


def _settings_table(settings: type[BaseModel]) -> Blocks:
    if fields := settings.model_fields:
        rows = [[f"`{name}`", _values(fields[name]), sentence(text)] for name, text in meanings(settings).items()]
        yield table(["Setting", "Default", "Meaning"], rows)


def _values(field: FieldInfo) -> str:
    """The default, and any other choices."""
    default = "" if field.default_factory or field.default in (None, "", [], {}) else f"`{setting(field.default)}`"
    kinds = [field.annotation, *get_args(field.annotation)]
    choices = [each for kind in kinds if get_origin(kind) is Literal for each in get_args(kind)]
    others = ", ".join(f"`{each}`" for each in choices if each != field.default)
    return "required" if field.is_required() else f"{default or 'none'}, or {others}" if others else default


def _searched(space: SearchSpace) -> str:
    return "; ".join(
        f"`{name}` from {values.low:g} to {values.high:g}"
        if isinstance(values, LogUniform)
        else f"`{name}` among {', '.join(map(setting, values.values))}"
        for name, values in space.items()
    )


def _variants(section: str, name: str) -> Blocks:
    entries = shipped_entries(section)

    def root(variant: str) -> str:
        return root(entries[variant]["base"]) if "base" in entries.get(variant, {}) else variant

    if variants := [each for each in entries if each != name and root(each) == name]:
        yield f"[Shipped variants]({SHIPPED}/{section}.yaml): {', '.join(f'`{each}`' for each in variants)}."
