"""python -m benchmarks.storage DIR: the disk, and the time of DVC and MLflow, for 980 runs of the size of `paper`'s.

Each method trains for one short epoch with the network of `paper`, on SP-Motif and on Molhiv, and is scored on the
whole test split. These 28 folders are copied to 980, with no two files alike and each history 500 epochs long.
It needs about 15 GB, and Molhiv, from GRAPHSHIFT_MIRROR or its download.
"""

import contextlib
import os
import random
import resource
import shutil
import subprocess
import sys
import time
import uuid
from pathlib import Path

import yaml

from benchmarks.__main__ import print_table
from benchmarks.workloads import build
from graphshift.planning.pruning import size_of
from graphshift.project import init
from graphshift.stages import data
from graphshift.stages.evaluate import evaluate
from graphshift.stages.train import train
from graphshift.study.loading import load_plan
from graphshift.study.records import read_history, read_record, write_history
from graphshift.tensor_files import read_tensors, write_tensors

EPOCHS = 500
COLUMNS = {"spmotif-0.9": 4, "molhiv": 3}  # Molhiv stands in for the three data sets with the wider network
DATASETS = {
    f"{base}-{number}": {"base": base, "split": {"max_train": 256}}
    for base in COLUMNS
    for number in range(COLUMNS[base])
}
STUDIES = {
    "real": {
        "base": "paper",
        "datasets": [f"{base}-0" for base in COLUMNS],
        "seeds": 1,
        "training": {"epochs": 1},
        "method_settings": {"gsat": {"final_prior": 0.9}},
    },
    "copies": {"base": "paper", "datasets": list(DATASETS)},
}


def lay_out():
    params = {"study": "copies", "mlflow": False, "studies": STUDIES, "datasets": DATASETS}
    Path("params.yaml").write_text(yaml.safe_dump(params))
    data.download("molhiv")
    real = {}
    for run in load_plan("real").study.runs:
        build(run.cell)
        train(run)
        evaluate(run)
        real[run.cell.dataset.source, run.cell.method] = run
    for run in load_plan("copies").study.runs:
        copy(real[run.cell.dataset.source, run.cell.method], run)
    for run in real.values():
        shutil.rmtree(run.cell.folder)


def copy(real, run):
    shutil.copytree(real.folder, run.folder)
    (line,) = read_history(run.folder)
    noisy = [name for name in line if name not in ("epoch", "steps", "ended_at")]
    history = [
        line | {name: random.random() for name in noisy} | {"epoch": epoch, "ended_at": line["ended_at"] + epoch}
        for epoch in range(1, EPOCHS + 1)
    ]
    write_history(run.folder, history)
    for file in run.folder.glob("*.safetensors"):  # DVC stores equal files once
        arrays, header = read_tensors(file)
        longer = {"history": history} if "history" in header else {}
        write_tensors(file, arrays, header | longer | {"copy": uuid.uuid4().hex})
    for file in run.folder.glob("*.json"):
        record = read_record(file)
        record.id, record.name = uuid.uuid4().hex, str(run)
        record.params |= {"dataset": run.cell.dataset.name, "seed": run.seed}
        record.metrics |= {"epochs": EPOCHS, "best_epoch": random.randint(1, EPOCHS)} if file.stem == "train" else {}
        record.write(file)


def timed(step, command):
    def processor_seconds():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    started, used = time.perf_counter(), processor_seconds()
    subprocess.run(command, shell=True, check=True, stdout=sys.stderr)
    return {"Step": step, "Seconds": time.perf_counter() - started, "Processor seconds": processor_seconds() - used}


def steps():
    yield timed("The report", "graphshift report")
    yield timed("The first `dvc repro`", "dvc repro")
    recorded = Path("dvc.lock").read_bytes()
    yield timed("`dvc repro` with nothing to do", "dvc repro")
    yield timed("Snakemake's share of that", "snakemake data && snakemake runs && snakemake report")
    yield timed("The record after a workflow", "graphshift stage record-outputs")
    assert Path("dvc.lock").read_bytes() == recorded
    yield timed("`dvc push` to a folder", "dvc remote add --default store ../store && dvc push")
    yield timed("The first `graphshift sync`", "graphshift sync")
    yield timed("`graphshift sync` with nothing to do", "graphshift sync")


def sizes():
    for folder in ("data", "runs", "results", ".dvc/cache", "mlruns"):
        yield {"Path": folder, "MB": size_of(Path(folder)) / 1e6}
    yield {"Path": "the checkpoints in runs", "MB": sum(f.stat().st_size for f in Path("runs").rglob("check*")) / 1e6}
    yield {"Path": "mlflow.db", "MB": Path("mlflow.db").stat().st_size / 1e6}


if __name__ == "__main__":
    os.environ["OMP_NUM_THREADS"] = "1"
    init(project := Path(sys.argv[1]) / "project")
    with contextlib.chdir(project):
        lay_out()
        print_table(steps())
        print_table(sizes())
