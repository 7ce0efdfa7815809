"""A study by its name: the user's own or a shipped one, with all that it takes from its `base`."""

from dataclasses import dataclass
from typing import Any, TypeVar

from graphshift.errors import UserError, suggest
from graphshift.settings.base import Settings
from graphshift.settings.params import Params, Scope, StudyParams
from graphshift.settings.shipped import shipped_studies

S = TypeVar("S", bound=Settings)
REQUIRED = ("datasets", "methods", "seeds")


@dataclass(frozen=True)
class StudySettings:
    name: str
    layers: list[StudyParams]  # from the first base down to the study itself
    is_shipped: bool  # or based on a shipped study

    @property
    def own(self) -> StudyParams:
        return self.layers[-1]

    @property
    def description(self) -> str:
        return self.own.description or (f"Based on {self.own.base}." if self.own.base else "")

    def last(self, key: str) -> Any:
        """A list replaces that of the base."""
        return next((getattr(layer, key) for layer in reversed(self.layers) if key in layer.model_fields_set), None)

    def merged(self, key: str, kind: type[S]) -> S:
        """`tuning` and `report` change those of the base key by key."""
        layers = (getattr(layer, key).model_dump(exclude_unset=True) for layer in self.layers)
        return kind(**{name: value for values in layers for name, value in values.items()})

    def scopes_on(self, lineage: list[str]) -> list[Scope]:
        """For a data set of this lineage. All that a study sets wins over its base, even the base's `per_dataset`."""
        return [scope for layer in self.layers for scope in (layer, *layer.scopes_along(lineage))]

    def methods_on(self, lineage: list[str]) -> list[str]:
        """A study that lists its own `methods` does without its base's `more_methods` too."""
        methods: list[str] = []
        for layer in self.layers:
            methods = [*(layer.methods or methods)]
            methods += [name for scope in layer.scopes_along(lineage) for name in scope.more_methods]
        return methods


def study_names(params: Params) -> list[str]:
    return list(params.studies | shipped_studies())


def study_settings(params: Params, name: str, where: str = "") -> StudySettings:
    """`where` is the place in params.yaml that names it, if one does."""
    names: list[str] = []
    wanted: str | None = name
    # A base of the study's own name is the shipped study, which the user's hides everywhere else.
    while wanted in params.studies and wanted not in names[-1:]:
        if wanted in names:
            raise UserError(f"params.yaml: {where}: '{wanted}' is based on itself. End on a study without a `base`.")
        names.append(wanted)
        wanted, where = params.studies[wanted].base, f"studies.{wanted}.base"
    if wanted is not None and wanted not in shipped_studies():
        place = f"params.yaml: {where}: there is" if where else "There is"
        raise UserError(f"{place} no study '{wanted}'. {suggest(wanted, set(study_names(params)) - set(names))}")

    layers = [params.studies[each] for each in reversed(names)]
    study = StudySettings(name, layers if wanted is None else [shipped_studies()[wanted], *layers], wanted is not None)
    if lacking := [key for key in REQUIRED if study.last(key) is None]:
        first = names[-1]
        hint = f" To change the shipped study of this name, add `base: {first}`." if first in shipped_studies() else ""
        raise UserError(f"params.yaml: studies.{first}.{lacking[0]}: this setting is required.{hint}")
    return study
