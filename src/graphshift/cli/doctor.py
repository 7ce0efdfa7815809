"""The `doctor` command."""

from typing import Annotated

import typer

from graphshift.cli.options import StudyName


def doctor(
    profile: Annotated[
        str | None, typer.Option(envvar="SNAKEMAKE_PROFILE", help="Also check this Snakemake profile, such as slurm.")
    ] = None,
    study: StudyName = None,
    gpu: Annotated[bool, typer.Option("--gpu", help="Instead, train every method on this machine's GPU.")] = False,
) -> None:
    """Check this machine or cluster, and say what would make a study fail."""
    from graphshift.doctor.findings import show

    if gpu:
        if profile or study:
            print("--gpu checks this machine's GPU alone. Leave it out to check the profile and the study.")
        import torch

        from graphshift.doctor.gpu.proof import prove

        raise typer.Exit(show(prove(torch.device("cuda"))))
    from graphshift.doctor.examination import examine

    raise typer.Exit(show(examine(profile, study)))
