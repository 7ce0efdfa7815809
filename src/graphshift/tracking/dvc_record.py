"""Tell DVC of what Snakemake made on its own: `dvc exp run` deletes every output that DVC has not recorded.

`dvc commit` would record the workspace as it is, and so drop whatever this clone has not pulled. This adds the
workspace to the record instead. It marks no stage as done, because the stages of dvc.yaml are `always_changed`.
"""

import subprocess
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

from graphshift.errors import UserError
from graphshift.study.markers import MARKER_PREFIX
from graphshift.tracking.dvc_context import OUTPUTS, PIPELINE, dvc_stage, uses_dvc

File = tuple[str, ...]  # the parts of a path within an output


def record_after_workflow() -> None:
    """In a process of its own, which can never fail the workflow. DVC records its own stages itself."""
    if dvc_stage() or not uses_dvc():
        return
    command = [sys.executable, "-P", "-m", "graphshift", "stage", "record-outputs"]
    recording = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if recording.returncode != 0:
        cause = recording.stderr.strip().rpartition("\n")[2].removeprefix("error: ")
        print(
            f"warning: DVC has not recorded these results ({cause}), so `dvc exp run` would delete them. "
            "`dvc commit` records exactly the files that are here, in place of what dvc.lock holds now.",
            file=sys.stderr,
        )


def record_outputs() -> None:
    from dvc.repo import Repo, lock_repo

    for output in OUTPUTS.values():
        output.mkdir(exist_ok=True)
    with Repo() as repo, lock_repo(repo):
        stages = [each for each in repo.stage.collect(str(PIPELINE)) if any(map(_is_ours, each.outs))]
        outputs = {out.def_path: out for stage in stages for out in stage.outs if _is_ours(out)}
        recorded = {path: (_recorded_files(out), out.meta.size) for path, out in outputs.items()}
        for stage in stages:
            stage.save(run_cache=False)
            stage.commit(relink=False)
        for path, out in outputs.items():
            _keep(out, *recorded[path])
        for stage in stages:
            for dependency in filter(_is_ours, stage.deps):
                out = outputs.get(dependency.def_path, dependency)
                dependency.hash_info, dependency.meta = out.hash_info, out.meta
            stage.dump(update_pipeline=False)


def files_to_keep(recorded: Collection[File], present: Collection[File]) -> set[File]:
    """The files that stay in the record as they are: those that the workspace lacks.

    A folder with a marker is one whole. If it was made anew here, none of its older files stay; if the recorded one
    was never here, all of them do, so that half a report does not replace a whole one.
    """
    absent = {file for file in recorded if file not in present}
    remade = _marked_folders([file for file in present if file not in recorded])
    elsewhere = _marked_folders(absent)
    kept = absent | {file for file in recorded if _is_within(file, elsewhere)}
    return {file for file in kept if not _is_within(file, remade)}


def _marked_folders(files: Collection[File]) -> set[File]:
    return {file[:-1] for file in files if file[-1].startswith(MARKER_PREFIX)}


def _is_within(file: File, folders: set[File]) -> bool:
    return any(file[:depth] in folders for depth in range(len(file)))


def _is_ours(output: Any) -> bool:
    return output.def_path in OUTPUTS


def _recorded_files(output: Any) -> dict[File, Any]:
    """With their hashes. A fresh clone fetches this list from the remote, and none of the files."""
    if not (output.hash_info and output.meta.nfiles):
        return {}
    if (listing := output.get_dir_cache()) is None:
        raise UserError(f"neither DVC's cache nor a remote says which files dvc.lock records in {output.def_path}/")
    return listing.as_dict()


def _keep(output: Any, recorded: dict[File, Any], recorded_size: int | None) -> None:
    from dvc_data.hashfile.db import add_update_tree
    from dvc_data.hashfile.meta import Meta
    from dvc_data.hashfile.tree import Tree

    present = output.obj.as_dict()
    if not (kept := files_to_keep(recorded, present)):
        return
    files = present | {file: recorded[file] for file in kept}
    listing = Tree()
    for file, entry in files.items():
        listing.add(file, *entry)
    listing.digest()
    add_update_tree(output.cache, listing)
    # The list of files holds no sizes, so the total follows from the files that came and went.
    sizes = [recorded_size, _size_in(output.cache, files, but=recorded), _size_in(output.cache, recorded, but=files)]
    size = None if None in sizes else sizes[0] + sizes[1] - sizes[2]  # type: ignore[operator]
    output.obj, output.hash_info = listing, listing.hash_info
    output.meta = Meta(isdir=True, size=size, nfiles=len(listing))


def _size_in(cache: Any, files: dict[File, Any], but: dict[File, Any]) -> int | None:
    """Of those of `files` that differ in `but`, if the cache has them all."""
    hashes = [digest.value for file, (_, digest) in files.items() if file not in but or but[file][1] != digest]
    paths = [Path(cache.oid_to_path(value)) for value in hashes]
    return sum(path.stat().st_size for path in paths) if all(map(Path.exists, paths)) else None
