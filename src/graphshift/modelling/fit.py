"""From a user's file to a model: lay out a project for the default study, and run its workflow."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import chdir
from pathlib import Path
from typing import Any

from graphshift.delivery.card import CARD
from graphshift.errors import UserError
from graphshift.files import users_path, write_text
from graphshift.inputs.pyg import save_graphs
from graphshift.modelling.audit_text import describe
from graphshift.modelling.default_study import STUDY, Budget
from graphshift.modelling.input_copies import copy_input
from graphshift.modelling.request import Request
from graphshift.parallel import limited_to
from graphshift.planning.planner import make_plan
from graphshift.project import lay_out_workflow
from graphshift.settings.params import PARAMS_FILE, params_text, parse_params, read_params_bytes
from graphshift.stages.data import adopt
from graphshift.study.fit_lock import HOLDER, MARK, held
from graphshift.study.loading import remember
from graphshift.study.markers import remove_markers
from graphshift.study.plan import RESULTS
from graphshift.study.selection import select_study

HEADING = "# From `graphshift fit`. To extend the comparison and renew the model, edit it and run `snakemake` here.\n"
REQUEST = ".request"  # a hash of the data and options: the same request goes on where it stopped


def fit(
    data: Any,
    *,
    out: str | Path,
    target: str | Sequence[str] | None = None,
    split: str | None = None,
    methods: Sequence[str] | None = None,
    seeds: int = 3,
    epochs: int | None = None,
    cores: int | None = None,
    overwrite: bool = False,
    **reading: Any,
) -> Path:
    """Compare methods on a file, or on a PyG data set or list of `Data`, and return the winner's model folder.

    The arguments are the options of `graphshift fit`; `reading` takes those that say how to read the file.
    """
    out = users_path(out)
    _require_ours_or_free(out)
    if not overwrite and (out / "model" / CARD).exists():
        raise UserError(f"{out} holds a model already. Name another folder, or add --overwrite to replace it.")
    with tempfile.TemporaryDirectory() as scratch, limited_to(cores):
        if not isinstance(data, str | os.PathLike):
            save_graphs(data, data := Path(scratch) / "graphs.safetensors")
        asked = users_path(data), reading | {"target": target}, split, Budget(methods, seeds, epochs), Path(scratch)
        request = Request.of(*asked)
        _check(request.params(request.source.input.path))
        out.mkdir(parents=True, exist_ok=True)
        (out / MARK).touch()
        with held(out):
            earlier = (out / REQUEST).read_text() if (out / REQUEST).exists() else None
            if (out / PARAMS_FILE).exists() and not overwrite and earlier != request.key:
                request = Request.of(*asked, as_first_release=True)  # which may have begun this very fit
                if earlier != request.key:
                    raise UserError(
                        f"{out} holds a fit of other data or options. Name another folder, or add --overwrite."
                    )
            print(describe(request.audit), end="\n\n", flush=True)
            if overwrite or earlier != request.key:
                _lay_out(out, request)
            _run_workflow(out, cores)
    return out / "model"


def _require_ours_or_free(out: Path) -> None:
    if out.exists() and not (out / MARK).exists() and (not out.is_dir() or any(out.iterdir())):
        raise UserError(f"{out} exists, and is not from `graphshift fit`. Name a new or empty folder.")


def _check(params: dict[str, Any]) -> None:
    """Refuse a method or a budget now, in the words of the command line and before anything is written."""
    try:
        select_study(make_plan(parse_params(params_text(params).encode())).study, {})
    except UserError as error:
        raise UserError(re.sub(rf"params\.yaml: studies\.{STUDY}\.(training\.)?", "--", str(error))) from None


def _lay_out(out: Path, request: Request) -> None:
    remove_markers(out / "model")
    copy = copy_input(request.source.input.path.resolve(), request.source.input_files(), out)
    lay_out_workflow(out)
    write_text(out / PARAMS_FILE, HEADING + params_text(request.params(copy)))
    write_text(out / "audit.json", request.audit.model_dump_json(indent=1) + "\n")
    if not (out / "report.html").is_symlink():
        (out / "report.html").symlink_to(RESULTS / STUDY / "report.html")
    with chdir(out):  # a plan's paths start there
        remember(plan := make_plan(parse_params(read_params_bytes())))
        adopt(plan.study.datasets[0], request.store)
    write_text(out / REQUEST, request.key)


def _run_workflow(out: Path, cores: int | None) -> None:
    command = [sys.executable, "-m", "snakemake", "--nolock", "--cores", str(cores or "all")]
    if subprocess.run(command, cwd=out, env=os.environ | {HOLDER: str(os.getpid())}, check=False).returncode != 0:
        raise UserError("The comparison stopped; the cause is above. The same command goes on from where it was.")
