"""./run benchmark [PART ...]: print a table for each part. Steps run on the GPU where there is one."""

import argparse
import contextlib
import os
import platform
import tempfile
from pathlib import Path

import torch
from threadpoolctl import threadpool_info

from benchmarks import chemistry, hierarchical, jobs, mixtures, models, recurrent, report, steps
from benchmarks.workloads import lay_out_project
from graphshift.training.hardware import choose_device

CPU = torch.device("cpu")


def on_gpu(device):
    if device.type != "cuda":
        print("Skipped: no CUDA device.")
        return
    yield from steps.against_pyg(device)


PARTS = {
    "steps": lambda device: steps.against_pyg(CPU),
    "gpu": on_gpu,
    "methods": steps.every_method,
    "memory": steps.peak_memory,
    "recurrent": recurrent.against_recursion,
    "first-table": jobs.first_table,
    "start-up": jobs.start_up,
    "scaling": jobs.scaling,
    "no-op": jobs.no_op,
    "report": lambda device: [report.measure()],
    "inspect": chemistry.inspecting,
    "accuracy": chemistry.accuracy,
    "fit": chemistry.fitting,
    "fit-many": chemistry.fitting_many,
    "predict": chemistry.predicting,
    "chemprop": chemistry.against_chemprop,
    "novelty": models.novelty,
    "variational": mixtures.against_scikit_learn,
    "collapsed": mixtures.collapsed_sweeps,
    "environments": mixtures.bases_recovered,
    "hdp": hierarchical.against_tomotopy,
    "hdp-hmm": hierarchical.against_hmmlearn,
}


def print_table(rows):
    for number, row in enumerate(rows):
        if number == 0:
            print("|", " | ".join(row), "|\n" + "|---" * len(row) + "|")
        print("|", " | ".join(f"{v:.2f}" if isinstance(v, float) else str(v) for v in row.values()), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(prog="./run benchmark", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; by default all")
    parts = parser.parse_args().parts or list(PARTS)
    if unknown := set(parts) - set(PARTS):
        parser.error(f"no part {', '.join(unknown)}; choose from {', '.join(PARTS)}")
    if mirror := os.environ.get("GRAPHSHIFT_MIRROR"):
        os.environ["GRAPHSHIFT_MIRROR"] = str(Path(mirror).expanduser().resolve())
    os.environ["KINETO_LOG_LEVEL"] = "6"  # torch's profiler would announce each start and stop
    os.environ["OMP_NUM_THREADS"] = "1"  # as Snakemake starts a job

    device = choose_device(threads=1)
    kernels = {pool["architecture"] for pool in threadpool_info() if pool["internal_api"] == "openblas"}
    print(
        f"torch {torch.__version__}, {platform.machine()}, one thread, OpenBLAS kernels {', '.join(kernels)}, {device}"
    )
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        lay_out_project(Path(folder))
        for part in parts:
            print(f"\n## {part}\n", flush=True)
            print_table(PARTS[part](device))


if __name__ == "__main__":
    main()
