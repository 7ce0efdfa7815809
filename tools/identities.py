"""Renew src/graphshift/keys/identities.json after an edit to code that can decide a result.

    ./run keys                                   list the parts whose source differs from the table
    ./run keys --same all                        none of them behaves differently
    ./run keys --changed "method cvg" "Its KL term is mended." --same all

Tiny trainings with the last recorded code and with today's can veto a `same`. They cannot prove one, since a change may
act only in a late epoch, on real data or on a GPU.
"""

import argparse
import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from graphshift.keys.added_settings import added_defaults
from graphshift.keys.identities import TABLE
from graphshift.keys.parts import SHARED_PARTS, Part, metric_part, registered_part
from graphshift.registry import BACKBONES, DERIVED, METHODS, SOURCES
from graphshift.scoring.metrics import METRICS
from graphshift.settings.shared import ModelSettings, SplitSettings, TrainingSettings
from graphshift.study import comparison_jobs

ROOT = Path(__file__).parents[1]
REGISTRIES = (METHODS, BACKBONES, SOURCES, DERIVED)
ROUNDING = 1e-3  # what three epochs can make of a difference in the last bit
Table = dict[str, dict[str, Any]]
Results = dict[str, str | list[float]]


def all_parts() -> list[Part]:
    registered = [registered_part(registry, name) for registry in REGISTRIES for name in registry.names()]
    comparisons = [comparison_jobs.PAGE, *map(comparison_jobs.comparison_part, comparison_jobs.COMPARISONS)]
    return [*SHARED_PARTS, *map(metric_part, METRICS), *registered, *comparisons]


def stale_parts(table: Table) -> list[str]:
    sources = {part.name: part.source_digest() for part in all_parts()}
    return [name for name, row in table["parts"].items() if sources.get(name, row["source"]) != row["source"]]


def renewed(table: Table, same: list[str], changed: dict[str, str]) -> Table:
    """`changed` gives the sentence that tells a user why a part's runs train again."""
    stale = stale_parts(table)
    if unknown := sorted({*same, *changed} - {*stale, "all"}):
        sys.exit(f"error: the source of {unknown} is as recorded, or there is no such part.")
    if undeclared := [name for name in stale if name not in (*same, *changed) and "all" not in same]:
        sys.exit("Declare each of these parts --same or --changed:\n  " + "\n  ".join(undeclared))
    rows = {}
    for part in all_parts():
        source, row = part.source_digest(), table["parts"].get(part.name)
        if part.name in changed:
            row = {"identity": source, "change": changed[part.name]}
        rows[part.name] = (row or {"identity": source}) | {"source": source}
    return {"parts": rows, "added_settings": _added_settings(table["added_settings"])}


def _added_settings(recorded: dict[str, Any]) -> dict[str, Any]:
    classes = [ModelSettings, TrainingSettings, SplitSettings]
    classes += [registry[name].Settings for registry in (METHODS, SOURCES, DERIVED) for name in registry.names()]
    defaults = {label: default for settings in classes for label, default in added_defaults(settings).items()}
    if moved := [label for label in defaults if defaults[label] != recorded.get(label, defaults[label])]:
        sys.exit(f"error: the default of {moved} changed, and with it the meaning of stored files. Set it in a study.")
    return defaults


def contradictions(before: Results, after: Results) -> list[str]:
    """The paths that both versions of the code lead to, and fill with results that differ by more than rounding."""

    def is_same(one: Any, other: Any) -> bool:
        if isinstance(one, str) or len(one) != len(other):
            return one == other
        return np.allclose(one, other, rtol=ROUNDING, atol=ROUNDING, equal_nan=True)

    return [path for path in before if path in after and not is_same(before[path], after[path])]


def _probe(checkout: Path) -> Results:
    with tempfile.TemporaryDirectory() as folder:
        paths = {"PYTHONPATH": f"{checkout / 'src'}{os.pathsep}{checkout}"}
        command = [sys.executable, "-m", "tools.probe"]
        done = subprocess.run(command, cwd=folder, env=os.environ | paths, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{done.stderr[-3000:]}\nerror: the tiny trainings failed in {checkout}.")
    return json.loads(done.stdout)


def _probe_last_recorded() -> Results:
    def git(*arguments: str) -> bytes:
        return subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True, check=True).stdout

    commit = git("log", "-1", "--format=%H", "--", str(TABLE)).decode().strip()
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(git("archive", commit))) as files:
        files.extractall(folder, filter="data")
        return _probe(Path(folder))


def _text(table: Table) -> str:
    """A row a line, so that a diff shows which parts a commit touched."""
    sections = (
        f' "{section}": {{'
        + ",".join(f"\n  {json.dumps(name)}: {json.dumps(row, sort_keys=True)}" for name, row in sorted(rows.items()))
        + "\n }"
        for section, rows in table.items()
    )
    return "{\n" + ",\n".join(sections) + "\n}\n"


def main() -> None:
    parser = argparse.ArgumentParser("./run keys", description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--same", action="append", default=[], metavar="PART", help="or `all`, for every other")
    parser.add_argument("--changed", action="append", default=[], nargs=2, metavar=("PART", "WHY"))
    options = parser.parse_args()

    earlier = TABLE.read_text()
    TABLE.write_text(_text(renewed(json.loads(earlier), options.same, dict(options.changed))))
    try:
        if options.same and (found := contradictions(_probe_last_recorded(), _probe(ROOT))):
            sys.exit("error: not the same. These keep their keys, and their results differ:\n  " + "\n  ".join(found))
    except BaseException:
        TABLE.write_text(earlier)
        raise
    print(f"{TABLE.name} is up to date.")


if __name__ == "__main__":
    main()
