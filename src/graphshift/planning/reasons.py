"""Why a run is still to be trained."""

from typing import Any

from graphshift.keys.identities import FIRST, table
from graphshift.study.continuing import run_to_continue, shorter_runs
from graphshift.study.plan import Run
from graphshift.study.records import CHECKPOINT, Record, read_record
from graphshift.study.states import State

GROUPS = ("settings", "model", "training", "data", "split")


def reason_to_train(state: State) -> str:
    run = state.run
    if state.status == "failed":
        return f"it failed before: {state.reason}"
    if state.status == "running":
        return "it is running now"
    if (run.folder / CHECKPOINT).exists():
        return "it goes on from its checkpoint"
    if shorter := run_to_continue(run):
        return f"it goes on from the finished run of {shorter.epochs} epochs"
    if unusable := shorter_runs(run):
        return f"it cannot go on from the run of {unusable[0].epochs} epochs, because {unusable[0].obstacle}"
    earlier = [read_record(path) for path in run.cell.folder.parent.glob(f"*/{run.seed}/train.json")]
    if earlier and not run.cell.drawn:
        # Of several earlier versions, the nearest explains best.
        nearest = min((_changes(record, run) for record in earlier), key=len)
        return "; ".join(nearest)
    return "a new seed" if any(run.cell.folder.glob("*/train.json")) else "a new trial" if run.cell.drawn else "new"


def _changes(earlier: Record, run: Run) -> list[str]:
    now = run.params
    found = [
        f"{group}.{name} was {old}, and is {new}".removeprefix("settings.")
        for group in GROUPS
        for name, new in now[group].items()
        if (old := earlier.params.get(group, {}).get(name, new)) != new and (group, name) != ("data", "path")
    ]
    if (metric := earlier.params.get("metric", now["metric"])) != now["metric"]:
        found.append(f"the metric was {metric}, and is {now['metric']}")
    found += _changes_of_code(earlier.provenance.get("code", {}), run.cell.code)
    if not found and earlier.provenance.get("data") not in (None, run.cell.dataset.folder.as_posix()):
        return ["its data, or the code that builds that, changed"]
    return found or ["a plug-in, a member, a newer setting or the code of its split or features changed"]


def _changes_of_code(before: dict[str, Any], now: dict[str, str]) -> list[str]:
    """The first release recorded no identities: all of its own were `FIRST`, and those of plug-ins are unknown."""
    found = []
    for part, identity in now.items():
        row = table()["parts"].get(part)
        if before.get(part, FIRST if row and not before else identity) == identity:
            continue
        if row and row["identity"] == identity and "change" in row:
            found.append(f"this release changed '{part}': {row['change']}")
        else:
            found.append(f"the source of '{part}' changed")
    return found
