"""The `doctor` command."""

from typing import Annotated

import typer

from graphshift.cli.options import StudyName


def doctor(
    profile: Annotated[
        str | None, typer.Option(envvar="SNAKEMAKE_PROFILE", help="Also check this Snakemake profile, such as slurm.")
    ] = None,
    study: StudyName = None,
) -> None:
    """Check this machine or cluster, and say what would make a study fail."""
    from graphshift.doctor.examination import examine

    problems = 0
    for finding in examine(profile, study):
        print(finding, flush=True)
        problems += finding.verdict == "problem"
    print("\nA study would fail. Mend each problem above." if problems else "\nNothing stands in a study's way.")
    raise typer.Exit(1 if problems else 0)
