"""The `inspect` command."""

from graphshift.cli import data_options as options
from graphshift.cli.options import AsJson


def inspect(
    file: options.DataFile,
    target: options.Target = None,
    smiles: options.Smiles = None,
    sheet: options.Sheet = None,
    split: options.Split = None,
    environment: options.Environment = None,
    positive: options.Positive = None,
    task: options.Task = "auto",
    censored: options.Censored = "refuse",
    as_json: AsJson = False,
) -> None:
    """Audit your data: rejected rows, duplicates, class balance, and how the splits differ."""
    from graphshift.datasets.file import file_settings
    from graphshift.modelling.audit import audit
    from graphshift.modelling.audit_text import describe

    settings = file_settings(
        file,
        target=target,
        smiles=smiles,
        sheet=sheet,
        environment=environment,
        positive=positive,
        task=task,
        censored=censored,
    )
    found = audit(settings, options.split_settings(split))
    print(found.model_dump_json(indent=1) if as_json else describe(found))
