"""Methods, backbones and data sets from the user's own files, and how a fault in one is told."""

import importlib.util
import inspect
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from graphshift.errors import UserError
from graphshift.registry import BACKBONES, METHODS, PLUGIN_FILES, SOURCES

REGISTRIES = {registry.kind: registry for registry in (METHODS, BACKBONES, SOURCES)}
CALLED_BY_US = {"step", "start_epoch", "is_warm", "trained_parameters", "explain", "objection", "loss", "forward"}


class Breach(UserError):
    """A function of a plug-in does not keep to its contract."""

    def __init__(self, owner: object, function: str, problem: str) -> None:
        super().__init__(f"{place_of(owner if isinstance(owner, type) else type(owner), function)} {problem}.")


def place_of(owner: type, function: str = "") -> str:
    """As in "mine.py: `Mine.loss`"."""
    file = getattr(sys.modules.get(owner.__module__), "__file__", owner.__module__)
    return f"{file}: `{owner.__name__}{'.' * bool(function)}{function}`"


def described(value: Any) -> str:
    if hasattr(value, "shape"):
        return f"the shape {list(value.shape)}"
    return "None" if value is None else f"a {type(value).__name__}"


def line_in_plug_in(error: BaseException) -> str | None:
    """The error after the last line of a plug-in that it came through, if there is one."""
    files = {sys.modules[name].__file__ for name in PLUGIN_FILES}
    if frames := [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in files]:
        return (
            f"{frames[-1].filename}, line {frames[-1].lineno}, in `{frames[-1].name}`: {type(error).__name__}: {error}"
        )
    return None


@contextmanager
def told_as_line() -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # a plug-in may raise anything
        if line := line_in_plug_in(error):
            raise UserError(line) from error
        raise


def load_plugins(files: Iterable[str | Path]) -> None:
    """Run each file as a module named after it, so that a later one can import an earlier one."""
    for file in map(Path, files):
        if PLUGIN_FILES.get(file.stem) != file.resolve():
            sys.modules[file.stem] = module = _run(file)
            try:
                _register(module, file)
            except UserError:
                del sys.modules[file.stem]
                raise
            PLUGIN_FILES[file.stem] = file.resolve()


def _run(file: Path) -> ModuleType:
    if not file.is_file() or file.suffix != ".py":
        raise UserError(f"The plug-in {file} is not a Python file. Give a path from the project's root, ending in .py.")
    if not file.stem.isidentifier() or _would_hide_a_module(file):
        raise UserError(f"The plug-in {file} needs another name: a Python identifier that no other module has.")
    module = sys.modules[file.stem] = ModuleType(file.stem)
    module.__file__ = str(file)
    try:  # from the source and never from cached bytecode, so that what runs is what the run key hashed
        exec(compile(file.read_bytes(), str(file), "exec"), vars(module))
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)]
        line = lines[-1] if lines else getattr(error, "lineno", 1)
        raise UserError(f"{file}, line {line}: {type(error).__name__}: {getattr(error, 'msg', error)}") from None
    finally:
        del sys.modules[file.stem]  # it had to be there while it ran; it stays only if it also registers
    return module


def _would_hide_a_module(file: Path) -> bool:
    if module := sys.modules.get(file.stem):
        origin = getattr(module, "__file__", None)
    elif spec := importlib.util.find_spec(file.stem):
        origin = spec.origin
    else:
        return False
    return origin is None or Path(origin).resolve() != file.resolve()


def _register(module: ModuleType, file: Path) -> None:
    for value in vars(module).values():
        is_own = isinstance(value, type) and value.__module__ == module.__name__ and "name" in vars(value)
        if is_own and (registry := REGISTRIES.get(getattr(value, "kind", ""))):
            where = f"{file}: class {value.__name__}"
            if registry.is_taken(value.name):
                raise UserError(f"{where}: there is a {registry.kind} '{value.name}' already. Give it another `name`.")
            if inspect.isabstract(value):
                raise UserError(f"{where} must define {' and '.join(sorted(value.__abstractmethods__))}.")
            _require_usable(value)
            registry.plugged_in[value.name] = value


def _require_usable(plugged: Any) -> None:
    """What can be seen without running it."""
    if not isinstance(plugged.name, str):
        raise Breach(plugged, "name", "must be a string")
    if hasattr(plugged, "Settings") and not hasattr(plugged.Settings, "model_fields"):
        raise Breach(plugged, "Settings", "must inherit from the `Settings` of the class that it builds on")
    for name in CALLED_BY_US & set(vars(plugged)):
        ours = next((base for base in plugged.__mro__ if _is_ours(base) and name in vars(base)), None)
        if ours and callable(getattr(plugged, name)):
            arguments = list(inspect.signature(getattr(ours, name)).parameters)
            try:
                inspect.signature(getattr(plugged, name)).bind(*arguments)
            except TypeError:
                form = "be a class method, and take" if isinstance(vars(ours)[name], classmethod) else "take"
                raise Breach(plugged, name, f"must {form} the arguments ({', '.join(arguments)})") from None


def _is_ours(base: type) -> bool:
    return base.__module__.startswith("graphshift.")
