"""From a user's file to a model: lay out a project for the default study, and run its workflow."""

import fcntl
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from graphshift.datasets.file import File, file_settings
from graphshift.delivery.card import CARD
from graphshift.errors import UserError
from graphshift.files import write_text
from graphshift.inputs.pyg import save_graphs
from graphshift.keys.digests import digest
from graphshift.modelling.audit import Audit, audit
from graphshift.modelling.audit_text import describe
from graphshift.modelling.default_study import STUDY, default_params
from graphshift.modelling.input_copies import copy_input
from graphshift.planning.planner import make_plan
from graphshift.project import lay_out_workflow
from graphshift.settings.params import PARAMS_FILE, parse_params
from graphshift.splits.options import parse_split
from graphshift.study.markers import remove_markers
from graphshift.study.plan import RESULTS
from graphshift.study.selection import select_study

HEADING = "# From `graphshift fit`. To extend the comparison and renew the model, edit it and run `snakemake` here.\n"
LOCK = ".fit"  # which also marks a folder as ours
REQUEST = ".request"  # a hash of the data and options: the same request goes on where it stopped


def fit(
    data: Any,
    *,
    out: str | Path,
    target: str | None = None,
    split: str | None = None,
    methods: Sequence[str] | None = None,
    seeds: int = 3,
    epochs: int | None = None,
    cores: int | None = None,
    overwrite: bool = False,
    **reading: str | None,
) -> Path:
    """Compare methods on a file, or on a PyG data set or list of `Data`, and return the winner's model folder.

    The arguments are the options of `graphshift fit`; `reading` takes those that say how to read the file.
    """
    out = Path(out).expanduser()
    _require_ours_or_free(out)
    with tempfile.TemporaryDirectory() as scratch:
        if not isinstance(data, str | os.PathLike):
            save_graphs(data, data := Path(scratch) / "graphs.safetensors")
        settings = file_settings(Path(data).expanduser(), target=target, **reading)
        source, rule = File(settings), parse_split(split or "")
        if not overwrite and (out / "model" / CARD).exists():
            raise UserError(f"{out} holds a model already. Name another folder, or add --overwrite to replace it.")
        found = audit(settings, rule)
        if found.split_problem:
            raise UserError(found.split_problem)

        path, name = source.input.path.resolve(), _dataset_name(source.input.path.resolve())
        dataset = settings.model_dump(exclude_defaults=True) | {"target": found.target, "split": rule}
        params = default_params(name, dataset, found, methods, seeds, epochs)
        _check(params)
        params["datasets"][name]["path"] = f"input/{path.name}"
        request = digest(params, source.identity())
        with _locked(out):
            is_repeated = (out / REQUEST).exists() and (out / REQUEST).read_text() == request
            if (out / PARAMS_FILE).exists() and not (is_repeated or overwrite):
                raise UserError(f"{out} holds a fit of other data or options. Name another folder, or add --overwrite.")
            print(describe(found), end="\n\n", flush=True)
            if overwrite or not is_repeated:
                _lay_out(out, source, params, found)
                write_text(out / REQUEST, request)
            _run_workflow(out, cores)
    return out / "model"


def _require_ours_or_free(out: Path) -> None:
    if out.exists() and not (out / LOCK).exists() and (not out.is_dir() or any(out.iterdir())):
        raise UserError(f"{out} exists, and is not from `graphshift fit`. Name a new or empty folder.")


def _dataset_name(path: Path) -> str:
    stem = re.sub(r"[^\w-]+", "_", path.name.split(".")[0], flags=re.ASCII).strip("_-")[:60]
    return f"{stem or 'my'}-data"  # never the name of a built-in source


def _check(params: dict[str, Any]) -> None:
    """Refuse a method or a budget now, in the words of the command line and before anything is written."""
    try:
        select_study(make_plan(parse_params(yaml.safe_dump(params).encode())).study, {})
    except UserError as error:
        raise UserError(re.sub(rf"params\.yaml: studies\.{STUDY}\.(training\.)?", "--", str(error))) from None


def _lay_out(out: Path, source: File, params: dict[str, Any], found: Audit) -> None:
    remove_markers(out / "model")
    (dataset,) = params["datasets"].values()
    dataset["path"] = copy_input(source.input.path.resolve(), source.input_files(), out).as_posix()
    lay_out_workflow(out)
    write_text(out / PARAMS_FILE, HEADING + yaml.safe_dump(params, sort_keys=False, allow_unicode=True))
    write_text(out / "audit.json", found.model_dump_json(indent=1) + "\n")
    if not (out / "report.html").is_symlink():
        (out / "report.html").symlink_to(RESULTS / STUDY / "report.html")


@contextmanager
def _locked(out: Path) -> Iterator[None]:
    """In place of Snakemake's lock, which outlives a kill."""
    out.mkdir(parents=True, exist_ok=True)
    with (out / LOCK).open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(f"Another fit is at work in {out}. Wait for it, or name another folder.") from None
        yield


def _run_workflow(out: Path, cores: int | None) -> None:
    command = [sys.executable, "-m", "snakemake", "--nolock", "--cores", str(cores or "all")]
    if subprocess.run(command, cwd=out, check=False).returncode != 0:
        raise UserError("The comparison stopped; the cause is above. The same command goes on from where it was.")
