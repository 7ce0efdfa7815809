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
Target = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column to predict.")]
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
Split = Annotated[
    str | None,
    typer.Option(
        metavar="RULE",
        help="scaffold (the default for molecules), size (for other graphs), random, date:COLUMN, group:COLUMN, or a "
        "column that holds train, val and test. Add ,seed=1 or ,val_share=0.2 or ,test_share=0.2 to change those.",
    ),
]


def split_settings(split: str | None) -> dict[str, Any]:
    """The `split:` of a data set in params.yaml."""
    from graphshift.splits.options import parse_split

    return parse_split(split or "")
