"""Methods and backbones from the user's own files."""

import importlib.util
import inspect
import sys
import traceback
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

from graphshift.errors import UserError
from graphshift.registry import BACKBONES, METHODS, PLUGIN_FILES

REGISTRIES = {registry.kind: registry for registry in (METHODS, BACKBONES)}


def load_plugins(files: Iterable[str | Path]) -> None:
    """Run each file as a module named after it, so that a later one can import an earlier one."""
    for file in map(Path, files):
        if PLUGIN_FILES.get(file.stem) != file.resolve():
            module = _run(file)
            _register(module, file)
            sys.modules[file.stem] = module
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
            registry.plugged_in[value.name] = value
