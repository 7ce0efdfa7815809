"""The `plan` command."""

from collections import Counter
from typing import TYPE_CHECKING

from graphshift.cli.options import AsJson, Only, StudyArgument

if TYPE_CHECKING:
    from graphshift.planning.forecast import Forecast


def plan(
    study: StudyArgument = None,
    datasets: Only = None,
    methods: Only = None,
    seeds: Only = None,
    as_json: AsJson = False,
) -> None:
    """Show what a study would train and why, with its hours, memory and disk. Nothing is trained or downloaded."""
    from graphshift.planning.forecast import forecast
    from graphshift.planning.planner import make_plan
    from graphshift.settings.params import parse_params, read_params_bytes
    from graphshift.study.selection import select_study

    only = {"datasets": datasets, "methods": methods, "seeds": seeds}
    whole = make_plan(parse_params(read_params_bytes()), study).study  # here, because timing needs torch anyway
    found = forecast(select_study(whole, {key: names for key, names in only.items() if names is not None}))
    if as_json:
        print(found.model_dump_json(indent=1))
    else:
        _show_cells(found)
        print("\n".join(_totals(found)))


def _show_cells(found: "Forecast") -> None:
    from rich.console import Console
    from rich.table import Column, Table

    from graphshift.progress import duration

    names, numbers = ("Data set", "Method"), ("Runs", "Time")
    columns = [*(Column(name, no_wrap=True) for name in names), *(Column(name, justify="right") for name in numbers)]
    table = Table(*columns, Column("Why", overflow="fold"), box=None, pad_edge=False)
    for cell in found.cells:
        why = (reason if len(cell.reasons) == 1 else f"{count}: {reason}" for reason, count in cell.reasons.items())
        time = f"{'~' * cell.is_guess}{duration(3600 * cell.hours)}"
        table.add_row(cell.dataset, cell.method, str(cell.to_train), time, "\n".join(why))
    if found.cells:
        Console(markup=False, highlight=False, emoji=False).print(table, "")


def _totals(found: "Forecast") -> list[str]:
    from graphshift.progress import duration
    from graphshift.report.units import plural

    lines = [f"Study {found.study} has {plural(found.runs, 'run')}, and would train {found.to_train:,}."]
    if found.to_evaluate:
        lines.append(f"It would score {plural(found.to_evaluate, 'run')} without training.")
    if found.to_build:
        lines.append(f"It would first build {', '.join(found.to_build)}, which the time below leaves out.")
    if found.cells:
        lines += [
            f"Time    {duration(3600 * found.hours)}, summed over the jobs. Divide it by the number that run at once.",
            f"Memory  {found.memory_mb / 1e3:,.1f} GB for the largest job",
            f"Disk    {found.disk_mb:,.0f} MB more, and as much again in DVC's cache",
            "\nThese figures come from:",
        ]
        bases = Counter((cell.basis, cell.is_guess) for cell in found.cells)
        lines += [f"  {'~' * guess:1} {basis} ({plural(count, 'row')})" for (basis, guess), count in bases.items()]
        if any(cell.basis != "its finished runs" for cell in found.cells):
            lines.append("Steps are timed on one core of this machine. Until a run has ended, its memory is a guess.")
    return lines
