"""What can be run: names, each with a line of description. No data is opened."""

from graphshift.planning.planner import Planner
from graphshift.registry import BACKBONES, METHODS, SOURCES, Registry
from graphshift.settings.bases import study_names, study_settings
from graphshift.settings.params import Params, Tuning
from graphshift.settings.variants import Family


def catalogue(params: Params) -> dict[str, dict[str, str]]:
    planner = Planner(params)
    return {
        "Methods": _summaries(METHODS),
        "Backbones": _summaries(BACKBONES),
        "Data sets": _summaries(SOURCES),
        "Method variants": _variants(planner.layers.methods),
        "Data set variants": _variants(planner.layers.datasets),
        "Studies": {name: _purpose(planner, name) for name in study_names(params)},
    }


def _summaries(registry: Registry) -> dict[str, str]:
    return {name: (registry[name].__doc__ or "\n").splitlines()[0] for name in registry.names()}


def _variants(family: Family) -> dict[str, str]:
    """A grid takes one line, which names its variants."""
    points = {point for points in family.grids.values() for point in points}
    lines = {}
    for name, (entry, *_) in family.entries.items():
        if name in family.grids:
            lines[name] = f"A grid: {', '.join(family.grids[name])}"
        elif entry.base and name not in points:
            lines[name] = ", ".join([entry.base, *(f"{key}: {value}" for key, value in entry.values.items())])
    return lines


def _purpose(planner: Planner, name: str) -> str:
    study = study_settings(planner.params, name)
    cells, trials = sum(map(len, planner.layers.grid_of(study).values())), study.merged("tuning", Tuning).trials
    size = f"{cells * len(study.last('seeds'))} runs" + (f", {cells * trials} trials" if trials else "")
    return f"{study.description} ({size})".strip()
