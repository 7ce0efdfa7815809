"""params.yaml: reading it, and its shape. The settings of methods and sources are checked where those are defined."""

import re
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import AfterValidator, BeforeValidator, Field

from graphshift.errors import UserError
from graphshift.settings.base import Settings
from graphshift.settings.checking import parse
from graphshift.settings.reporting import ReportSettings

PARAMS_FILE = Path("params.yaml")


def usable_as_folder(name: str) -> str:
    if not re.fullmatch(r"(?![.-])[\w.+%=@&#<>()~^-]{1,100}", name):
        raise ValueError("a name becomes a folder: use letters, digits and _.+-%=@&#<>()~^, with no . or - first")
    if placeholder := re.search(r"<[a-z][a-z0-9_]*>", name):
        raise ValueError(
            f"a name becomes a folder, and Snakemake takes {placeholder[0]} there for a variable; rename it"
        )
    return name


def without_repeats(items: list[Any]) -> list[Any]:
    if repeated := [item for item, count in Counter(items).items() if count > 1]:
        raise ValueError(f"{repeated[0]!r} is listed twice; remove one")
    return items


def _seed_list(seeds: Any) -> Any:
    return list(range(seeds)) if type(seeds) is int else seeds


Name = Annotated[str, AfterValidator(usable_as_folder)]
Names = Annotated[list[Name], Field(min_length=1), AfterValidator(without_repeats)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Seeds = Annotated[list[Seed], BeforeValidator(_seed_list), Field(min_length=1), AfterValidator(without_repeats)]
Values = Annotated[dict[str, Any], BeforeValidator(lambda values: {} if values is None else values)]


class Scope(Settings):
    """Settings for all the runs within some scope: every study, one study, or one of its data sets."""

    model: Values = {}  # settings of the network
    training: Values = {}  # settings of training
    method_settings: dict[str, Values] = {}  # settings of single methods, by their names


class DatasetScope(Scope):
    more_methods: list[Name] = []  # methods that run on this data set too, beside the study's own


class Tuning(Settings):
    trials: int = Field(0, ge=0)  # for each method and data set; 0 is no tuning
    seed: Seed = 0  # it decides the values that the trials draw


class StudyParams(Scope):
    base: Name | None = None  # a study, shipped or the user's own, that gives whatever this one leaves out
    description: str = ""  # a sentence for `graphshift list` and the report
    datasets: Names = Field([], validate_default=False)  # every method runs on each of these
    methods: Names = Field([], validate_default=False)  # tables test the others against the first
    seeds: Seeds = Field([], validate_default=False)  # a list, or how many
    # `model`, `training`, `method_settings` and `more_methods` for one data set, or for the base of several.
    per_dataset: dict[str, DatasetScope] = {}
    tuning: Tuning = Field(default_factory=Tuning)  # see below
    deliver: str | None = Field(None, min_length=1)  # a folder for a model of the winner
    report: ReportSettings = Field(default_factory=ReportSettings)  # see below

    def scopes_along(self, lineage: list[str]) -> list[DatasetScope]:
        """The `per_dataset` entries for a data set, from its source down."""
        return [self.per_dataset[name] for name in lineage if name in self.per_dataset]


class Params(Settings):
    study: str  # the study that runs, unless `--config study=NAME` names another
    mlflow: bool = True  # copy each stage's record into MLflow while the workflow runs
    plugins: list[str] = []  # Python files that define methods, backbones or data sets
    defaults: Scope = Field(default_factory=Scope)  # `model`, `training` and `method_settings` for every study
    studies: dict[Name, StudyParams] = {}  # your own studies, by name
    datasets: dict[Name, Values] = {}  # variants of data sets, each with a `base`
    methods: dict[Name, Values] = {}  # settings of methods, and variants with a `base`


class _Loader(yaml.SafeLoader):
    """Reads `1e-3` as a number, and refuses a key that would silently replace an earlier one."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"'{key.value}' is set twice", problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


class _Dumper(yaml.SafeDumper):
    """Quotes a text such as `1E66`, which the loader would read as a number."""


yaml.add_implicit_resolver(
    "tag:yaml.org,2002:float",
    re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+$"),
    list("-+.0123456789"),
    _Loader,
    _Dumper,
)


def params_text(values: dict[str, Any]) -> str:
    return yaml.dump(values, Dumper=_Dumper, sort_keys=False, allow_unicode=True)


def read_params_bytes() -> bytes:
    try:
        return PARAMS_FILE.read_bytes()
    except FileNotFoundError:
        raise UserError(f"There is no {PARAMS_FILE} in {Path.cwd()}. Run this from the project's root.") from None


def parse_params(content: bytes) -> Params:
    try:
        values = yaml.load(content, _Loader)  # from bytes, so that YAML itself tells UTF-8 from UTF-16
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = " Indent with spaces, not tabs." if "\\t" in str(error.problem) else ""
        raise UserError(f"{PARAMS_FILE}{line}: {error.problem}.{hint}") from None
    except yaml.YAMLError as error:
        raise UserError(f"{PARAMS_FILE} is not readable text ({error}). Save it as UTF-8.") from None
    return parse(Params, values, "")
