"""The `train` command."""

import sys
import traceback
from typing import TYPE_CHECKING, Annotated

import typer

from graphshift.cli.options import StudyName
from graphshift.errors import UserError

if TYPE_CHECKING:
    from graphshift.study.plan import Run, Study


def train(
    dataset: Annotated[str, typer.Argument(metavar="DATASET")],
    method: Annotated[str, typer.Argument(metavar="METHOD")],
    seed: Annotated[int | None, typer.Option(min=0, max=2**32 - 1, help="By default the study's first.")] = None,
    study: StudyName = None,
    pdb: Annotated[bool, typer.Option("--pdb", help="Open Python's debugger where an error is raised.")] = False,
) -> None:
    """Train and score one run in the foreground, with the study's settings. The workflow then finds it done."""
    from graphshift.stages.foreground import run_in_foreground

    run = _run_of(_study_with(study, dataset, method), seed)
    try:
        run_in_foreground(run)
    except Exception as error:
        if isinstance(error, UserError) and not pdb:
            raise
        traceback.print_exc()
        if pdb:
            from pdb import post_mortem

            post_mortem(error.__traceback__)
        sys.exit(1)


def _study_with(name: str | None, dataset: str, method: str) -> "Study":
    """The study's own cell if it has this one, and otherwise that cell under the study's settings."""
    from graphshift.planning.planner import Planner
    from graphshift.settings.params import parse_params, read_params_bytes
    from graphshift.study.selection import select_study
    from graphshift.study.tuning import with_winners

    params = parse_params(read_params_bytes())
    study = Planner(params).one_cell(params.study if name is None else name, dataset, method)
    return with_winners(select_study(study, {}))


def _run_of(study: "Study", seed: int | None) -> "Run":
    (cell,) = study.cells
    if not cell.is_chosen:
        print(f"The tuning of {cell.method} has not ended, so this run has the study's own settings.", file=sys.stderr)
    return cell.run(study.seeds[0] if seed is None else seed)
