"""The study that a command line asks for, narrowed to some data sets, methods or seeds."""

from collections.abc import Mapping
from typing import Any

from graphshift.errors import UserError, suggest
from graphshift.settings.params import without_repeats
from graphshift.study.loading import load_plan
from graphshift.study.plan import Plan, Study

KEYS = ("study", "datasets", "methods", "seeds")


def load_selected(config: Mapping[str, Any]) -> tuple[Plan, Study]:
    """`config` is what follows `--config`."""
    plan = load_plan(str(config["study"]) if "study" in config else None)
    return plan, select_study(plan.study, config)


def select_study(study: Study, config: Mapping[str, Any]) -> Study:
    """The part of `study` that `config` asks for. It is refused if one of its cells cannot run."""
    for key in config:
        if key not in KEYS:
            raise UserError(f"--config has no key '{key}'; all other settings are in params.yaml. {suggest(key, KEYS)}")
    whole = {
        "datasets": [dataset.name for dataset in study.datasets],
        "methods": study.methods,
        "seeds": [str(seed) for seed in study.seeds],
    }
    chosen = {key: _subset(study, key, config[key], whole[key]) if key in config else whole[key] for key in whole}
    cells = [c for c in study.cells if c.dataset.name in chosen["datasets"] and c.method in chosen["methods"]]
    if not cells:
        methods, datasets = (", ".join(chosen[key]) for key in ("methods", "datasets"))
        raise UserError(f"Study '{study.name}' does not run {methods} on {datasets}. Add it under `more_methods`.")
    objections = {
        f"'{cell.method}' cannot run on '{cell.dataset.name}' in study '{study.name}': {candidate.objection}": None
        for cell in cells
        for candidate in cell.trials or [cell]
        if candidate.objection
    }
    if objections:
        raise UserError("\n".join(objections))
    narrowed_to = {key: names for key, names in chosen.items() if names != whole[key]}
    seeds = [int(seed) for seed in chosen["seeds"]]
    delivery = None if narrowed_to else study.delivery  # a part of the comparison must not replace its model
    return study.model_copy(update={"cells": cells, "seeds": seeds, "narrowed_to": narrowed_to, "delivery": delivery})


def options_for(study: Study) -> list[str]:
    """The command-line options that select `study` again."""
    return [f"--study={study.name}", *(f"--{key}={','.join(names)}" for key, names in study.narrowed_to.items())]


def _subset(study: Study, key: str, asked: Any, known: list[str]) -> list[str]:
    # Snakemake hands over `a,b` as text, `[a,b]` as a list and `0` as a number.
    names = [str(name).strip() for name in (asked if isinstance(asked, list | tuple) else str(asked).split(","))]
    try:
        without_repeats(names)
    except ValueError as error:
        raise UserError(f"{key}={asked}: {error}.") from None
    for name in names or [""]:
        if name not in known:
            raise UserError(f"Study '{study.name}' has no '{name}' among its {key}. {suggest(name, known)}")
    return [name for name in known if name in names]
