"""What DVC's environment and files say about this workflow. Nothing here imports DVC."""

import os
import shlex
from pathlib import Path

import yaml

from graphshift.settings.params import PARAMS_FILE, parse_params, read_params_bytes
from graphshift.study.plan import DATA, RESULTS, RUNS

OUTPUTS = {output.name: output for output in (DATA, RUNS, RESULTS)}
PIPELINE, LOCK = Path("dvc.yaml"), Path("dvc.lock")


def uses_dvc() -> bool:
    return Path(".dvc").is_dir() and PIPELINE.is_file()


def dvc_stage() -> str | None:
    """The stage of dvc.yaml that started this process, if DVC did."""
    return os.environ.get("DVC_STAGE")


def project_folder() -> Path:
    """The working folder, unless that is the temporary copy in which DVC runs an experiment."""
    here = Path.cwd()
    roots = [folder for folder in (here, *here.parents) if (folder / ".dvc").is_dir()]
    if not (roots and "DVC_EXP_NAME" in os.environ):
        return here
    return Path(os.environ["DVC_ROOT"]).resolve() / here.relative_to(roots[0])


def is_temporary_copy() -> bool:
    return project_folder() != Path.cwd()


def other_metrics_note(results: Path) -> str | None:
    """dvc.yaml can name only the metrics of the study that params.yaml names."""
    named = parse_params(read_params_bytes()).study
    if not uses_dvc() or results == RESULTS / named:
        return None
    return (
        f"`dvc metrics show` gives the figures of '{named}', which {PARAMS_FILE} names. "
        f"For these: dvc metrics show {shlex.quote(str(results / 'summary.json'))}"
    )


def dvc_warnings() -> list[str]:
    """For the start of a stage. An experiment's user may see only the last stage, so one of them is given twice."""
    checks = {"data": [_shrinking_record, _shared_mappings], "report": [_shared_mappings]}.get(dvc_stage() or "", [])
    return [warning for check in checks if (warning := check())]


def _shared_mappings() -> str | None:
    """DVC sets a value in a mapping that a YAML anchor shares, and then resets it from each alias of that mapping."""
    if "DVC_EXP_NAME" not in os.environ:
        return None
    events = list(yaml.parse(read_params_bytes()))
    aliased = {event.anchor for event in events if isinstance(event, yaml.AliasEvent)}
    shared = [
        f"&{event.anchor} (line {event.start_mark.line + 1})"  # type: ignore[union-attr]
        for event in events
        if isinstance(event, yaml.MappingStartEvent) and event.anchor in aliased
    ]
    if not shared:
        return None
    return (
        f"{PARAMS_FILE} shares settings through the YAML anchors {', '.join(shared)}. `dvc exp run -S` silently "
        "ignores a change to such a setting, or makes it in every study that shares it; `dvc params diff` shows what "
        "it did. A new study is safe: -S study=mine -S '+studies.mine={base: quick, model: {width: 32}}'"
    )


def _shrinking_record() -> str | None:
    """After each stage DVC records the files that are there, and no stage can stop it."""
    stages = yaml.safe_load(LOCK.read_bytes())["stages"] if LOCK.exists() else {}
    outputs = [output for stage in stages.values() for output in stage.get("outs", []) if output["path"] in OUTPUTS]
    short = [f"{each['path']}/" for each in outputs if _count_files(OUTPUTS[each["path"]]) < each.get("nfiles", 0)]
    if not short:
        return None
    return (
        f"{LOCK} records more files in {' and '.join(short)} than this folder has, and DVC is about to drop them from "
        f"it. If you did not delete them yourself, stop, and run `git checkout {LOCK}` and `dvc pull` first."
    )


def _count_files(folder: Path) -> int:
    return sum(len(files) for _, _, files in os.walk(folder))
