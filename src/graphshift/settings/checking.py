"""From values in params.yaml to typed settings, or to a message that names the place and the way out."""

from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from graphshift.errors import UserError, suggest
from graphshift.settings.shared import GROUPS

S = TypeVar("S", bound=BaseModel)


def parse(model: type[S], values: Any, where: str, also_known: tuple[str, ...] = ()) -> S:
    """Validate `values`, which stand at the dotted path `where` of params.yaml beside the keys `also_known`."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problems = []
        for problem in error.errors():
            *parents, last = problem["loc"] or ("",)
            path = ".".join(str(step) for step in (where, *parents, last) if step not in ("", "[key]"))
            if problem["type"] == "extra_forbidden":
                reason = f"no such setting. {_way_out(last, [*_fields_at(model, parents), *also_known])}"
            elif problem["type"] == "missing":
                reason = "this setting is required."
            elif problem["type"] in ("model_type", "dict_type"):
                reason = f"expected `name: value` pairs, got {problem['input']!r}."
            else:
                reason = f"{problem['msg'].removeprefix('Value error, ')} (got {problem['input']!r})."
            problems.append(f"params.yaml: {path or 'top level'}: {reason}")
        raise UserError("\n".join(problems)) from None


def _way_out(key: object, known: list[str]) -> str:
    for group, settings in GROUPS.items():
        if group in known and key in settings.model_fields:
            return f"It belongs under `{group}:`."
    return suggest(key, known)


def _fields_at(annotation: Any, path: list[Any]) -> list[str]:
    """The keys allowed at `path` below a model, through nested models and dicts of models."""
    for step in path:
        fields = getattr(annotation, "model_fields", None)
        annotation = fields[step].annotation if fields else get_args(annotation)[-1]
    return list(annotation.model_fields)
