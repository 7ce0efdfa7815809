"""Where MLflow keeps this project's runs and their files."""

import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing
from itertools import count
from pathlib import Path
from typing import Any

from graphshift.tracking.dvc_context import project_folder

EXPERIMENT = "graphshift"
SQLITE = "sqlite:///"
DEFAULT_URI = f"{SQLITE}mlflow.db"
ARTIFACTS = "mlruns"  # MLflow's own name for the folder
QUIET_DEFAULTS = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0",  # or a server that is down blocks for minutes
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "20",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_LOGGING_LEVEL": "WARNING",
}
PATH_COLUMNS = {"experiments": "artifact_location", "runs": "artifact_uri"}


def tracking_uri() -> str:
    """A relative path starts at the project, even when DVC runs an experiment in a temporary copy of it."""
    uri = os.environ.get("MLFLOW_TRACKING_URI") or DEFAULT_URI
    if not uri.startswith(SQLITE) or (file := Path(uri.removeprefix(SQLITE))).is_absolute():
        return uri
    return f"{SQLITE}{Path(os.path.relpath(project_folder())) / file}"


def connect() -> tuple[Any, str]:
    """An `MlflowClient`, and the id of the experiment."""
    for name, value in QUIET_DEFAULTS.items():
        os.environ.setdefault(name, value)
    from mlflow import MlflowClient

    client = MlflowClient(uri := tracking_uri())
    experiment = _experiment(client)
    if uri.startswith(SQLITE):
        _keep_files_beside(Path(uri.removeprefix(SQLITE).partition("?")[0]), experiment.artifact_location)
    return client, experiment.experiment_id


def runs_in(client: Any, experiment: str) -> Iterator[Any]:
    """Deleted runs too, so that they stay deleted."""
    from mlflow.entities import ViewType

    token = None
    while True:
        page = client.search_runs([experiment], run_view_type=ViewType.ALL, page_token=token)
        yield from page
        if not (token := page.token):
            return


def _experiment(client: Any) -> Any:
    """A deleted experiment keeps its name and takes no runs, so a numbered one takes its place."""
    wanted = os.environ.get("MLFLOW_EXPERIMENT_NAME") or EXPERIMENT
    for number in count(1):
        name = wanted if number == 1 else f"{wanted}-{number}"
        if (experiment := client.get_experiment_by_name(name)) is None:
            break
        if experiment.lifecycle_stage == "active":
            return experiment
    if name != wanted:
        print(f"warning: MLflow's experiment '{wanted}' was deleted, so the records go to '{name}'.", file=sys.stderr)
    # The tag makes the web page open on runs and curves, not on its view for language models.
    tags = {"mlflow.experimentKind": "custom_model_development"}
    return client.get_experiment(client.create_experiment(name, tags=tags))


def _keep_files_beside(database: Path, location: str) -> None:
    """MLflow stores the absolute path of `mlruns` as it was on the first day, and has no call to change it.

    In a project that was moved or copied since, it would write to the old place. A folder that is in use elsewhere,
    with none beside the database, is the user's own choice.
    """
    old = Path(location)
    new = database.resolve().parent / ARTIFACTS / old.name
    if not old.is_absolute() or old.parent.name != ARTIFACTS or old == new or (old.exists() and not new.exists()):
        return
    with closing(sqlite3.connect(database, timeout=60)) as connection, connection:
        for table, column in PATH_COLUMNS.items():
            connection.execute(
                f"update {table} set {column} = :new || substr({column}, length(:old) + 1) "
                f"where instr({column} || '/', :old || '/') = 1",
                {"old": location, "new": str(new)},
            )
