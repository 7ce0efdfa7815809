"""What can be run: names, each with a line of description."""

from graphshift.registry import BACKBONES, METHODS, SOURCES, Registry
from graphshift.settings.params import Params
from graphshift.study.plan import Plan
from graphshift.study.plugins import load_plugins


def registered() -> dict[str, dict[str, str]]:
    return {"Methods": _summaries(METHODS), "Backbones": _summaries(BACKBONES), "Data sets": _summaries(SOURCES)}


def from_params(params: Params, plan: Plan) -> dict[str, dict[str, str]]:
    load_plugins(params.plugins)
    studies = {}
    for name, study in plan.studies.items():
        trials = f", {len(study.trials)} trials" if study.trials else ""
        studies[name] = f"{study.description} ({len(study.cells) * len(study.seeds)} runs{trials})".strip()
    return {
        "Method variants": _variants(params.methods),
        "Data set variants": _variants(params.datasets),
        "Studies": studies,
    }


def _summaries(registry: Registry) -> dict[str, str]:
    return {name: (registry[name].__doc__ or "\n").splitlines()[0] for name in registry.names()}


def _variants(entries: dict[str, dict[str, object]]) -> dict[str, str]:
    return {
        name: ", ".join([str(entry["base"]), *(f"{key}: {value}" for key, value in entry.items() if key != "base")])
        for name, entry in entries.items()
        if "base" in entry
    }
