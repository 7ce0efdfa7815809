"""The stage that runs one comparison, and writes its tables, figure and record."""

import time
from pathlib import Path

from threadpoolctl import threadpool_limits

from graphshift.bayes_comparisons.base import Comparison
from graphshift.datasets.building.download import fetch
from graphshift.errors import UserError
from graphshift.files import replacing, write_text
from graphshift.registry import Registry
from graphshift.report.plotting import render, style
from graphshift.study.comparison_jobs import comparison_marker
from graphshift.study.markers import remove_markers
from graphshift.study.plan import DOWNLOADS
from graphshift.study.records import Record

REGISTRY = Registry("comparison", "graphshift.bayes_comparisons")


def download(name: str) -> None:
    for upstream in REGISTRY[name].upstream:
        fetch(upstream, DOWNLOADS)


def comparison_at(marker: Path) -> Comparison:
    comparison = REGISTRY[marker.parent.name]()
    if marker != comparison_marker(comparison.name):
        raise UserError(f"The code changed after {marker.parent} was planned. Start again.")
    return comparison


def compare(comparison: Comparison) -> Record:
    marker, started = comparison_marker(comparison.name), time.process_time()
    record = Record(stage="compare", name=comparison.name, params=comparison.settings.model_dump())
    download(comparison.name)  # normally just checks the files again
    with threadpool_limits(1):  # idle threads would count as CPU time
        tables = comparison.measure(DOWNLOADS)
    with style():
        chart = render(comparison.draw(tables), comparison.name, comparison.caption(), [])

    remove_markers(marker.parent)
    for name, table in tables.items():
        write_text(marker.parent / f"{name}.csv", table.to_csv(index=False, float_format="%.6g", lineterminator="\n"))
    for name, content in (("figure.svg", chart.svg), ("figure.pdf", chart.pdf)):
        with replacing(marker.parent / name) as draft:
            draft.write_bytes(content)
    metrics = {**comparison.summarise(tables), "cpu_seconds": time.process_time() - started}
    record.finish(marker.parent, metrics, title=comparison.title, caption=chart.description, tables=list(tables))
    write_text(marker, "")
    return record
