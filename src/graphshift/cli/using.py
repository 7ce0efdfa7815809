"""The commands that use a model: `predict`, `evaluate` and `explain`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from graphshift.cli import data_options as options
from graphshift.cli.options import AsJson
from graphshift.errors import UserError

Model = Annotated[Path, typer.Argument(metavar="MODEL", help="A model folder, such as DIR/model from `fit`.")]
Plugins = Annotated[
    list[Path] | None, typer.Option(metavar="FILE", help="The file of a method or backbone that is not built in.")
]


def predict(
    model: Model,
    file: options.DataFile,
    out: Annotated[Path, typer.Option(metavar="CSV", help="The file to write.")],
    smiles: options.Smiles = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    top: Annotated[int | None, typer.Option(min=1, metavar="N", help="Keep only the best N rows.")] = None,
    by: Annotated[str | None, typer.Option(metavar="COLUMN", help="What --top goes by, such as lower.")] = None,
    lowest: Annotated[bool, typer.Option("--lowest", help="For --top, the lowest values are the best.")] = False,
    plugin: Plugins = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Copy a file's rows, and add a prediction, its probability or interval, the graph's novelty and any error."""
    from graphshift.modelling.predict import Top, predict

    if (by or lowest) and not top:
        raise UserError("--by and --lowest say which rows --top keeps. Add `--top N`.")
    best = Top(top, by, lowest) if top else None
    rows, failures = predict(model, file, out, smiles, sheet, plugin or (), overwrite, encoding, best)
    kept = f"the best {min(top, rows - failures):,} of " if top else ""
    why = "without --top, the column `error` says why" if top else "the column `error` says why"
    remark = f" {failures:,} of them got no prediction; {why}." if failures else ""
    print(f"Wrote {kept}{rows:,} {'row' if rows == 1 else 'rows'} to {out}.{remark}")


def evaluate(
    model: Model,
    file: options.DataFile,
    target: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Each end point's column, if it is named otherwise here.")
    ] = None,
    smiles: options.Smiles = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    censored: Annotated[str | None, typer.Option(metavar="ACTION", help="refuse, keep or drop a bound.")] = None,
    missing: options.Missing = None,
    unit: options.Unit = None,
    transform: options.Transform = None,
    plugin: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Score a model on a labelled file. The target is read as it was for the fit, unless an option says otherwise."""
    from graphshift.modelling.evaluate import describe, evaluate
    from graphshift.modelling.new_files import NewFile

    reading = {"censored": censored, "missing": missing, "unit": unit, "transform": transform}
    scores = evaluate(model, NewFile(file, smiles, sheet, encoding), target or (), reading, plugin or ())
    print(json.dumps(scores, indent=1) if as_json else describe(scores))


def explain(
    model: Model,
    file: options.DataFile,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A folder for index.html and atoms.csv.")],
    target: Annotated[str | None, typer.Option(metavar="NAME", help="The end point; by default the first.")] = None,
    smiles: options.Smiles = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    plugin: Plugins = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Draw each molecule with its atoms coloured by their effect, beside its nearest training molecules."""
    from graphshift.modelling.explain import PAGE, explain
    from graphshift.modelling.new_files import NewFile

    rows, failures = explain(model, NewFile(file, smiles, sheet, encoding), out, target, plugin or (), overwrite)
    remark = f" {failures:,} of them could not be explained; the page says why." if failures else ""
    print(f"Wrote {rows:,} {'row' if rows == 1 else 'rows'} to {out / PAGE}.{remark}")
