"""The time and memory of a report the size of the study `paper`: 980 synthetic runs of 500 epochs."""

import contextlib
import resource
import subprocess
import sys
import tempfile
import time

import numpy as np

from graphshift.study.manifest import write_manifest
from graphshift.study.plan import Study
from graphshift.study.records import read_record, record_path
from tests.report import synthetic

EPOCHS = 500
TEST_SETS = {
    "spmotif": (6000, 3),
    "mnist75sp": (10000, 10),
    "graph-sst2": (12290, 2),
    "molhiv": (4113, 2),
}  # graphs, classes


def measure() -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        study = synthetic.write_runs(synthetic.paper_sized_study(), EPOCHS)
        _write_predictions(study)
        write_manifest(study, study.folder)
        started, cpu_before = time.perf_counter(), _cpu_seconds_of_children()
        command = [sys.executable, "-m", "graphshift", "report", str(study.folder)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        seconds, cpu_seconds = time.perf_counter() - started, _cpu_seconds_of_children() - cpu_before
        metrics = read_record(record_path(study.folder, "report")).metrics
        return {
            "runs": metrics["runs/finished"],
            "epochs": EPOCHS,
            "seconds": round(seconds, 1),
            "cpu_seconds": round(cpu_seconds, 1),
            "peak_memory_mb": metrics["peak_memory_mb"],
            "page_mb": round((study.folder / "report.html").stat().st_size / 2**20, 1),
        }


def _write_predictions(study: Study) -> None:
    rng = np.random.default_rng(0)
    for run in study.runs:
        graphs, classes = TEST_SETS[run.cell.dataset.source]
        logits = rng.standard_normal((graphs, 1 if classes == 2 else classes), np.float32)
        synthetic.write_predictions(run, np.arange(graphs) % classes, logits)


def _cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
