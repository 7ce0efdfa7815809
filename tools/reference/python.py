"""Every public Python name, with its signature and docstring."""

import ast
import inspect
import textwrap
from collections.abc import Callable
from functools import cached_property
from importlib import import_module
from typing import Any

from tools.reference.writing import Blocks, comments_of, docstring, plain, sentence, table

MODULES = ("graphshift", "graphshift.plugin", "graphshift.bayes", "graphshift.report.computation_graph")
RETURNED = {"graphshift": ["graphshift.delivery.predictor.Predictor"]}  # classes that a user gets, and never imports
ALIASES = {"LossTerms": "A dict from each term's name to a scalar tensor or a `Diagnostic`."}


def python_page() -> Blocks:
    yield "# Python names"
    yield "These names keep working in every later release. Everything else in the package may change."
    for module in map(import_module, MODULES):
        yield f"## {module.__name__}"
        names = {name: getattr(module, name) for name in module.__all__}
        for home, _, name in (path.rpartition(".") for path in RETURNED.get(module.__name__, ())):
            names[name] = getattr(import_module(home), name)
        for name, value in names.items():
            yield f"### {name}"
            yield from [ALIASES[name]] if name in ALIASES else _described(name, value, list(names.values()))


def _described(name: str, value: Any, public: list[Any]) -> Blocks:
    if inspect.isfunction(value):
        yield f"```python\n{_signature(name, value)}\n```"
        yield from docstring(value)
        return
    if inspect.isfunction(start := vars(value).get("__init__")) and start.__code__.co_filename.endswith(".py"):
        yield f"```python\n{_signature(name, start)}\n```"
    yield from docstring(value)
    parents = [each for each in value.__mro__[1:] if each in public]
    if parents:
        yield f"It has all that [`{parents[0].__name__}`](#{parents[0].__name__.lower()}) has."
    inherited = {each for parent in parents for each in parent.__mro__}
    owners = [each for each in value.__mro__ if each.__module__.startswith("graphshift.") and each not in inherited]
    members = {member: row for owner in reversed(owners) for member, row in _members(owner).items()}
    if rows := [row for member, row in members.items() if not member.startswith("_")]:
        yield table(["Member", "Meaning"], rows)


def _members(owner: type) -> dict[str, list[str]]:
    """Those that a comment or a docstring describes. The others are no part of the interface."""
    rows = {name: [f"`{name}`", sentence(text)] for name, text in comments_of(owner).items() if text}
    for name, member in vars(owner).items():
        is_value = isinstance(member, property | cached_property)
        function = getattr(member, "__func__", member)
        if (is_value or inspect.isfunction(function)) and member.__doc__ and not name.startswith("_"):
            call = name if is_value else f"{name}({_arguments(function)})"
            rows[name] = [f"`{call}`", plain(member.__doc__)]
    return rows


def _signature(name: str, function: Any) -> str:
    """As it is written, because a type's own text depends on the versions of Python and of its library."""
    (definition,) = ast.parse(textwrap.dedent(inspect.getsource(function))).body
    assert isinstance(definition, ast.FunctionDef)
    definition.args.args = [each for each in definition.args.args if each.arg != "self"]
    for each in ast.walk(definition.args):
        if isinstance(each, ast.arg):
            each.annotation = None
    return textwrap.fill(f"{name}({ast.unparse(definition.args)})", 100, subsequent_indent="    ")


def _arguments(function: Callable[..., object]) -> str:
    return ", ".join(name for name in inspect.signature(function).parameters if name not in ("self", "cls"))
