"""The `graphshift` command."""

import sys
import warnings
from pathlib import Path
from typing import Annotated

import typer

from graphshift.cli import stage, using
from graphshift.cli.doctor import doctor
from graphshift.cli.fit import fit
from graphshift.cli.inspect import inspect
from graphshift.cli.options import Only, StudyName, selected_study
from graphshift.cli.plan import plan
from graphshift.cli.status import status
from graphshift.cli.train import train
from graphshift.errors import UserError

app = typer.Typer(
    help="Compare graph classifiers under distribution shift. Studies are run by `./run` or `snakemake`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(stage.app, name="stage", hidden=True)
app.command()(plan)
app.command()(status)
app.command()(train)
app.command()(doctor)
app.command()(inspect)
app.command()(fit)
app.command()(using.predict)
app.command()(using.evaluate)
app.command()(using.explain)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"graphshift {version('graphshift')}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


@app.command("list")
def list_names() -> None:
    """Show the methods, backbones, data sets and studies."""
    from rich.console import Console
    from rich.table import Table

    from graphshift.planning.catalogue import catalogue
    from graphshift.settings.params import PARAMS_FILE, Params, parse_params, read_params_bytes

    sections = catalogue(parse_params(read_params_bytes()) if PARAMS_FILE.exists() else Params(study="quick"))
    console = Console(markup=False, highlight=False, emoji=False)
    for title, rows in sections.items():
        table = Table(box=None, show_header=False)
        table.add_column(style="bold", no_wrap=True)
        for row in rows.items():
            table.add_row(*row)
        if rows:
            console.print(f"\n{title}", style="underline")
            console.print(table)


@app.command()
def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Lay out a working pipeline in a new folder."""
    from graphshift import project

    project.init(folder)
    print(f"Laid out {folder}. Edit its params.yaml, then run `snakemake` or `dvc repro` there.")


@app.command()
def report(
    results: Annotated[Path | None, typer.Argument(help="Redraw this results folder from its manifest.")] = None,
    study: StudyName = None,
    datasets: Only = None,
    methods: Only = None,
    seeds: Only = None,
) -> None:
    """Write a study's tables and report from the runs that have finished so far."""
    from graphshift.report.build import build_report
    from graphshift.study.manifest import read_manifest
    from graphshift.study.tuning import with_winners

    if results and (study or datasets or methods or seeds):
        raise UserError("Give either a results folder or options that select a study, not both.")
    chosen = (
        read_manifest(results)
        if results
        else selected_study(study=study, datasets=datasets, methods=methods, seeds=seeds)
    )
    folder = build_report(with_winners(chosen))
    print(f"Wrote {folder}")
    if folder != chosen.folder:
        print(f"The earlier results stay in {chosen.folder} until these are whole.")


@app.command()
def sync(watch: Annotated[bool, typer.Option(hidden=True)] = False) -> None:
    """Copy the records of every stage into MLflow: ./mlflow.db, or MLFLOW_TRACKING_URI."""
    from graphshift.settings.params import read_params_bytes
    from graphshift.tracking import watcher

    read_params_bytes()  # outside a project, say so and leave no database behind
    if watch:
        watcher.watch()
    else:
        print(f"Added or updated {watcher.sync()} runs. `mlflow ui` shows them.")


@app.command()
def prune(yes: Annotated[bool, typer.Option("--yes", help="Delete without asking.")] = False) -> None:
    """List the runs and data that no study and no manifest in results/ names, and offer to delete them."""
    from graphshift.planning.pruning import delete, prunable, size_of
    from graphshift.settings.params import parse_params, read_params_bytes

    if not (sizes := {folder: size_of(folder) / 1e6 for folder in prunable(parse_params(read_params_bytes()))}):
        print("Nothing to prune: a study or a manifest names every run and every data set.")
        return
    print(*(f"{size:9,.1f} MB  {folder}" for folder, size in sizes.items()), sep="\n")
    if yes or typer.confirm(f"Delete these {len(sizes)} folders ({sum(sizes.values()):,.1f} MB)?"):
        for folder in sizes:
            delete(folder)
        print(f"Deleted {len(sizes)} folders.")


def main() -> None:
    warnings.formatwarning = lambda message, *origin, **more: f"warning: {message}\n"
    try:
        app()
    except UserError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:  # a full disk, a folder without write permission
        print(f"error: {error.filename or 'a file operation failed'}: {error.strerror or error}", file=sys.stderr)
        sys.exit(1)
