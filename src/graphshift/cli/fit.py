"""The `fit` command."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from graphshift.cli import data_options as options


def fit(
    context: typer.Context,
    file: options.DataFile,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder, for the model and the report.")],
    target: options.Target = None,
    smiles: options.Smiles = None,
    sheet: options.Sheet = None,
    split: options.Split = None,
    environment: options.Environment = None,
    positive: options.Positive = None,
    task: options.Task = "auto",
    censored: options.Censored = "refuse",
    encoding: options.Encoding = None,
    missing: options.Missing = None,
    unit: options.Unit = None,
    transform: options.Transform = None,
    features: options.Features = None,
    standardise: options.Standardise = None,
    repeats: options.Repeats = None,
    methods: Annotated[
        str | None, typer.Option(metavar="A,B", help="The candidates, in place of the default ones.")
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, help="Runs of each candidate.")] = 3,
    epochs: Annotated[
        int | None, typer.Option(min=1, help="For networks. On molecules, it adds one to the default candidates.")
    ] = None,
    cores: Annotated[int | None, typer.Option(min=1, help="By default all.")] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Compare methods on your data, and keep the best as a model."""
    from graphshift.modelling.fit import fit

    model = fit(
        file,
        out=out,
        split=split,
        methods=[name.strip() for name in methods.split(",")] if methods else None,
        seeds=seeds,
        epochs=epochs,
        cores=cores,
        overwrite=overwrite,
        **options.reading(context),
    )
    print(f"\nThe report is {out / 'report.html'}. To use the model:")
    print(f"  graphshift predict {shlex.quote(str(model))} FILE --out predictions.csv")
