"""The `status` command."""

import json
from typing import TYPE_CHECKING, Any

from graphshift.cli.options import AsJson, Only, StudyArgument, selected_study

if TYPE_CHECKING:
    from graphshift.study.pace import Standing

MOST_SHOWN = 20


def status(
    study: StudyArgument = None,
    datasets: Only = None,
    methods: Only = None,
    seeds: Only = None,
    as_json: AsJson = False,
) -> None:
    """Show how far a study is: the counts, the failed runs with their logs, and the time left."""
    from graphshift.study.pace import Standing

    standing = Standing(selected_study(study=study, datasets=datasets, methods=methods, seeds=seeds))
    print(json.dumps(_facts(standing), indent=1) if as_json else "\n".join(_lines(standing)))


def _facts(standing: "Standing") -> dict[str, Any]:
    seconds = standing.seconds_left()
    failed = standing.having("failed")
    return {
        "study": standing.study.name,
        "runs": standing.total,
        **standing.counts,
        "hours_left": None if seconds is None else seconds / 3600,
        "failures": [{"run": str(each.run), "error": each.reason, "log": str(each.log)} for each in failed],
    }


def _lines(standing: "Standing") -> list[str]:
    from graphshift.progress import duration
    from graphshift.study.pace import planned_epochs

    counts = ", ".join(f"{count:,} {status}" for status, count in standing.counts.items() if count)
    trials = " and tuning trials" if standing.study.trials else ""
    lines = [f"Study {standing.study.name} has {standing.total:,} runs{trials}: {counts}."]
    for status in ("running", "failed", "diverged"):
        states = standing.having(status)
        lines += [f"\n{status.capitalize()}:"] if states else []
        for state in states[:MOST_SHOWN]:
            epochs = planned_epochs(state.run.cell)
            if status == "running":
                lines.append(
                    f"  {state.run}: {epochs - standing.epochs_left(state)} of {epochs} epochs, in {state.reason}"
                )
            else:
                lines += [f"  {state.run}: {state.reason}", *[f"    {state.log}"] * state.log.exists()]
        lines += [f"  and {len(states) - MOST_SHOWN:,} more"] if len(states) > MOST_SHOWN else []

    if standing.ended == standing.total:
        return lines
    running, seconds = standing.counts["running"], standing.seconds_left()
    if seconds is None:
        return [*lines, "\nNo epoch has ended yet, so the time left is unknown. `graphshift plan` estimates it."]
    pace = f"with {running} at once" if running else "one job at a time. No job is running now"
    return [*lines, f"\nAbout {duration(seconds)} left, {pace}."]
