"""The `fit` and `predict` commands."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from graphshift.cli import data_options as options

Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace an earlier output.")]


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
    epochs: Annotated[int | None, typer.Option(min=1, help="By default 10 to 100, by the size of the data.")] = None,
    cores: Annotated[int | None, typer.Option(min=1, help="By default all.")] = None,
    overwrite: Overwrite = False,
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


def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model folder, such as DIR/model from `fit`.")],
    file: options.DataFile,
    out: Annotated[Path, typer.Option(metavar="CSV", help="The file to write.")],
    smiles: options.Smiles = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    plugin: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="The file of a method or backbone that is not built in.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Copy a file's rows, and add a prediction, its probability, the graph's novelty and any error."""
    from graphshift.modelling.predict import predict

    rows, failures = predict(model, file, out, smiles, sheet, plugin or (), overwrite, encoding)
    remark = f" {failures:,} of them got no prediction; the column `error` says why." if failures else ""
    print(f"Wrote {rows:,} {'row' if rows == 1 else 'rows'} to {out}.{remark}")
