"""What a plug-in keeps beside its parameters and buffers, for a checkpoint to hold too.

That is torch's optimisers and schedulers, random generators, tensors, arrays and plain values, alone or in lists,
tuples and dicts. Anything else stays as the plug-in's `__init__` and `start_epoch` leave it.
"""

import random
from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from graphshift.registry import PLUGIN_FILES
from graphshift.study.plugins import Breach
from graphshift.tensor_files import Arrays

OF_EVERY_MODULE = frozenset(vars(nn.Module()))
LEFT_ALONE = {"kind": "left alone"}


class _Lost(Exception):
    """The object that a stored state belongs to does not exist yet."""


def own_state(method: nn.Module) -> tuple[dict[str, Any], Arrays]:
    """As JSON, and the arrays that it names."""
    arrays: Arrays = {}
    state = {
        path: {name: _packed(value, arrays) for name, value in vars(module).items() if name not in OF_EVERY_MODULE}
        for path, module in _plugged_in(method)
    }
    frozen = [name for name, parameter in method.named_parameters() if not parameter.requires_grad]
    return {"attributes": state, "frozen": frozen}, arrays


def restore_own_state(method: nn.Module, state: dict[str, Any], arrays: Arrays) -> None:
    device = next(method.parameters()).device
    for name, parameter in method.named_parameters():
        parameter.requires_grad_(name not in state["frozen"])
    for path, module in _plugged_in(method):
        for name, packed in state["attributes"].get(path, {}).items():
            try:
                if packed != LEFT_ALONE:
                    vars(module)[name] = _unpacked(packed, vars(module).get(name), arrays, device)
            except _Lost:
                problem = f"or `start_epoch` must make `self.{name}`. Made in a step, it cannot be resumed"
                raise Breach(module, "__init__", problem) from None


def _plugged_in(method: nn.Module) -> Iterator[tuple[str, nn.Module]]:
    return ((path, module) for path, module in method.named_modules() if type(module).__module__ in PLUGIN_FILES)


def _state_of(value: Any) -> Any:
    """Of an object that can give and take its state; otherwise None."""
    if isinstance(value, np.random.Generator):
        return value.bit_generator.state
    if isinstance(value, random.Random):
        return value.getstate()
    if isinstance(value, torch.Generator | np.random.RandomState):
        return value.get_state()
    is_stateful = hasattr(value, "load_state_dict") and not isinstance(value, nn.Module | type)
    return value.state_dict() if is_stateful else None


def _set_state(value: Any, state: Any) -> None:
    if isinstance(value, np.random.Generator):
        value.bit_generator.state = state
    elif isinstance(value, random.Random):
        value.setstate(state)
    elif isinstance(value, torch.Generator | np.random.RandomState):
        value.set_state(state)
    else:
        value.load_state_dict(state)


def _packed(value: Any, arrays: Arrays) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or type(value) in (bool, int, float, str):
        return value
    is_tensor = type(value) is Tensor and value.layout == torch.strided and value.dtype != torch.bfloat16
    if is_tensor or (isinstance(value, np.ndarray) and value.dtype.kind in "biuf"):
        arrays[name := str(len(arrays))] = value.numpy(force=True).copy() if is_tensor else value
        return {"kind": "tensor" if is_tensor else "array", "name": name, "on_host": not is_tensor or value.is_cpu}
    if (state := _state_of(value)) is not None:
        return {"kind": "state", "state": _packed(state, arrays)}
    if isinstance(value, dict):
        items = [[_packed(key, arrays), _packed(each, arrays)] for key, each in value.items()]
        return LEFT_ALONE if any(key == LEFT_ALONE for key, _ in items) else {"kind": "dict", "items": items}
    if type(value) in (list, tuple, deque):
        items = [_packed(each, arrays) for each in value]
        is_foreign = items and all(each == LEFT_ALONE for each in items)
        return LEFT_ALONE if is_foreign else {"kind": type(value).__name__, "items": items}
    return LEFT_ALONE


def _unpacked(packed: Any, present: Any, arrays: Arrays, device: torch.device) -> Any:
    """`present` is what stands in that place now. It is changed in place where others may hold it too."""

    def inner(packed: Any, present: Any = None) -> Any:
        return _unpacked(packed, present, arrays, device)

    match packed:
        case {"kind": "left alone"}:
            return present
        case {"kind": "array", "name": name}:
            return arrays[name]
        case {"kind": "tensor", "name": name, "on_host": on_host}:
            stored = torch.from_numpy(arrays[name])
            if isinstance(present, Tensor) and present.requires_grad and present.is_leaf:  # an optimiser may hold it
                present.data.copy_(stored)
                return present
            return stored if on_host else stored.to(device)
        case {"kind": "state", "state": state}:
            if (now := _state_of(present)) is None:
                raise _Lost
            _set_state(present, inner(state, now))
            return present
        case {"kind": "dict", "items": items}:
            present = present if isinstance(present, dict) else {}
            entries = {key: inner(each, present.get(key)) for key, each in ((inner(k), v) for k, v in items)}
            present.clear()
            for key, each in entries.items():
                present[key] = each
            return present
        case {"kind": kind, "items": items}:
            olds = list(present) if isinstance(present, list | tuple | deque) else []
            restored = [inner(each, olds[at] if at < len(olds) else None) for at, each in enumerate(items)]
            if kind == "deque":
                return deque(restored, getattr(present, "maxlen", None))
            return tuple(restored) if kind == "tuple" else restored
    return packed
