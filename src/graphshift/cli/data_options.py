"""The options that say how to read and split a user's file. Each has the name of its setting in params.yaml."""

from pathlib import Path
from typing import Annotated, Any

import typer

DataFile = Annotated[
    Path,
    typer.Argument(
        metavar="FILE", help="A table of SMILES (CSV, TSV, xlsx), an SDF file, a TU data set or saved graphs."
    ),
]
Target = Annotated[
    list[str] | None, typer.Option(metavar="COLUMN", help="The column to predict. Repeat it for several end points.")
]
Smiles = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column of SMILES, if several could be.")]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of a workbook, if several could be.")]
Environment = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="A column, such as the assay, that gives each row's environment.")
]
Positive = Annotated[str | None, typer.Option(metavar="LABEL", help="The positive class, if it cannot be told.")]
Task = Annotated[str, typer.Option(metavar="KIND", help="auto, classification or regression.")]
Censored = Annotated[
    str,
    typer.Option(
        metavar="ACTION", help="For a target such as >10000: refuse the file, keep the bound or drop the row."
    ),
]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="Such as cp1251, if not UTF or Windows-1252.")]
Missing = Annotated[list[str] | None, typer.Option(metavar="VALUE", help="A target, such as -100, that means none.")]
Unit = Annotated[str | None, typer.Option(metavar="NAME", help="The target's unit, such as nM; others are converted.")]
Transform = Annotated[str | None, typer.Option(metavar="KIND", help="log10, or pic50 for a concentration.")]
Features = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME", help="A numeric column, or an attribute of nodes or edges, to learn from. Repeatable."
    ),
]
Standardise = Annotated[
    str | None, typer.Option(metavar="HOW", help="cleanup (RDKit's; the default), tautomers (slower) or none.")
]
Repeats = Annotated[
    str | None, typer.Option(metavar="ACTION", help="For one molecule's amounts: merge (the default) or keep.")
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace an earlier output.")]
Split = Annotated[
    str | None,
    typer.Option(
        metavar="RULE",
        help="scaffold (the default for molecules), size (for other graphs), random, date:COLUMN, group:COLUMN, or a "
        "column that holds train, val and test. Add ,seed=1 or ,val_share=0.2 or ,test_share=0.2 to change those.",
    ),
]


def reading(context: typer.Context) -> dict[str, Any]:
    """Those of a command's options that are settings of the file."""
    from graphshift.datasets.file import File

    return {name: value for name, value in context.params.items() if name in File.Settings.model_fields and value != ()}
