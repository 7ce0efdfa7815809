"""`grid:`, which makes a variant for each combination of some settings' values."""

import math
import re
from itertools import product
from typing import Any

from graphshift.errors import UserError, suggest
from graphshift.settings.params import usable_as_folder

MOST_POINTS = 1000


def grid_points(name: str, grid: Any, names: Any, where: str) -> dict[str, dict[str, Any]]:
    """Each variant's settings, by its name. `names` is a pattern such as `cvg-n{nodes}`, or None for the usual one."""
    axes = _axes(grid, f"params.yaml: {where}.grid")
    if (count := math.prod(map(len, axes.values()))) > MOST_POINTS:
        raise UserError(f"params.yaml: {where}.grid: {count:,} combinations are over the limit of {MOST_POINTS:,}.")
    where = f"params.yaml: {where}.{'grid' if names is None else 'names'}"
    if names is None:
        names = "-".join([name, *(f"{path.rpartition('.')[2]}={{{path}}}" for path in axes)])
    points = {}
    for values in product(*axes.values()):
        chosen = dict(zip(axes, values, strict=True))
        if (point := _name_of(chosen, str(names), where)) in points:
            raise UserError(f"{where}: two combinations are named '{point}'. Name every setting, and each value once.")
        points[point] = _nested(chosen)
    return points


def _axes(grid: Any, where: str) -> dict[str, list[Any]]:
    """By a path such as `training.lr`, however it was written."""
    if not grid or not isinstance(grid, dict):
        raise UserError(f"{where}: expected lists of values by setting, such as `penalty: [0.1, 1]`, got {grid!r}.")
    axes = {}
    for key, values in grid.items():
        if isinstance(values, list) and values:
            axes[str(key)] = values
        else:
            axes |= {f"{key}.{path}": inner for path, inner in _axes(values, f"{where}.{key}").items()}
    return axes


def _name_of(chosen: dict[str, Any], pattern: str, where: str) -> str:
    def value(match: re.Match[str]) -> str:
        if match[1] not in chosen:
            raise UserError(f"{where}: '{match[1]}' is not in the grid. {suggest(match[1], chosen)}")
        return str(chosen[match[1]])

    name = re.sub(r"\{(.*?)\}", value, pattern)
    try:
        return usable_as_folder(name)
    except ValueError as error:
        raise UserError(f"{where}: '{name}' cannot be a variant's name, because {error}.") from None


def _nested(chosen: dict[str, Any]) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for path, value in chosen.items():
        group, _, key = path.rpartition(".")
        (settings.setdefault(group, {}) if group else settings)[key] = value
    return settings
