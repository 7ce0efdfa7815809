"""The `inspect` command."""

import typer

from graphshift.cli import data_options as options
from graphshift.cli.options import AsJson


def inspect(
    context: typer.Context,
    file: options.DataFile,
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
    as_json: AsJson = False,
) -> None:
    """Audit your data: rejected rows, duplicates, class balance, and how the splits differ."""
    from graphshift.modelling.audit import audit
    from graphshift.modelling.audit_text import describe
    from graphshift.modelling.request import new_source
    from graphshift.splits.options import parse_split

    rule = parse_split(split or "")
    found = audit(new_source(file, options.reading(context), rule), rule)
    print(found.model_dump_json(indent=1) if as_json else describe(found))
