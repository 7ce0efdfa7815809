"""Load and check params.yaml before any job starts."""

import os
import sys
from pathlib import Path

from graphshift.errors import UserError
from graphshift.study.selection import load_selected, options_for


def refuse(message):
    print(f"error: {message}", file=sys.stderr)
    sys.exit(2)


try:
    plan, study = load_selected(config)
except UserError as error:
    refuse(error)

for dataset in study.datasets:
    if dataset.missing_dependencies and not (dataset.folder / "prepare.json").exists():
        message = f"'{dataset.name}' cannot be built yet. " + " ".join(dataset.missing_dependencies)
        if not workflow.output_settings.dryrun:
            refuse(message)
        print(f"warning: {message}", file=sys.stderr)

# Jobs use the Python that Snakemake runs in, whether or not its environment is active.
GRAPHSHIFT = [sys.executable, "-P", "-m", "graphshift"]
STUDY_OPTIONS = options_for(study)
STUDY = f"--study={study.name}"  # the jobs of a narrowed study are the whole one's


def planned(table, folder):
    """What the plan says of a folder. A cluster job plans anew when it starts, and by then params.yaml may differ."""
    if folder not in table:
        refuse(f"params.yaml or the code changed after {folder} was planned. Start again; finished runs are kept.")
    return table[folder]
