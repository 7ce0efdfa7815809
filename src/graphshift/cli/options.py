"""The options that select a study, as `--config` does for Snakemake."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from graphshift.errors import UserError

if TYPE_CHECKING:
    from graphshift.study.plan import Plan, Study

StudyName = Annotated[str | None, typer.Option(help="The study; by default the one that params.yaml names.")]
StudyArgument = Annotated[str | None, typer.Argument(help="By default the one that params.yaml names.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print everything, as JSON.")]
Only = Annotated[str | None, typer.Option(help="Only these, separated by commas.")]


def selected_study(**options: str | None) -> "Study":
    from graphshift.study.selection import load_selected

    return load_selected({key: value for key, value in options.items() if value is not None})[1]


def delivering_study(folder: Path, name: str | None) -> "Study":
    study = plan_with_plugins(name).study
    if not study.delivery or study.delivery.folder != folder:
        raise UserError(f"Study '{study.name}' changed after its model was planned. Start it again.")
    return study


def plan_with_plugins(study: str | None) -> "Plan":
    from graphshift.study.loading import load_plan
    from graphshift.study.plugins import load_plugins

    plan = load_plan(study)
    load_plugins(plan.plugins)
    return plan
