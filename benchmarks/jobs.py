"""Whole processes: how a job starts, how it scales, and what Snakemake costs when there is nothing to do."""

import compileall
import os
import shutil
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import yaml

from benchmarks.released import RELEASE, checkout
from graphshift.stages.foreground import build_missing_data
from graphshift.study.loading import load_plan
from graphshift.study.markers import report_marker
from graphshift.study.records import CHECKPOINT, read_history

SNAKEMAKE = [sys.executable, "-m", "snakemake", "--config", "study=paper"]


def _seconds(command, **options):
    started = time.perf_counter()
    output = subprocess.run(command, capture_output=True, text=True, check=True, **options)
    return time.perf_counter() - started, output.stdout + output.stderr


def _add_study(name, scale, epochs):
    """ERM on the network of `quick`, with `scale` times its graphs."""
    params = yaml.safe_load(Path("params.yaml").read_text())
    params["datasets"][name] = {"base": "spmotif-0.9", "scale": scale}
    params["studies"][name] = params["studies"]["quick"] | {"datasets": [name], "training": {"epochs": epochs}}
    Path("params.yaml").write_text(yaml.safe_dump(params))
    run = load_plan(name).study.runs[0]
    build_missing_data(run.cell)
    return run, [sys.executable, "-m", "graphshift", "stage", "train", str(run.folder), f"--study={name}"]


def start_up(device):
    """The job trains one step and saves its model, so its whole life bounds its start-up from above."""
    run, job = _add_study("one-step", scale=0.003, epochs=1)
    times = []
    for _ in range(9):
        shutil.rmtree(run.folder, ignore_errors=True)
        times.append((_seconds(job)[0], _seconds([sys.executable, "-c", "import torch"])[0]))
    ours, bare = map(statistics.median, zip(*times, strict=True))
    yield {"a one-step job, s": ours, "import torch, s": bare, "ratio": ours / bare}


def first_table(device):
    """Study `quick` as in a new clone: data, numba's compiling, MLflow and DVC are all counted.

    Both sides run at once, with a core each, because a shared machine's speed drifts by more than they differ.
    """
    with ThreadPoolExecutor() as pool:
        released, ours = pool.map(_seconds_to_the_first_table, (RELEASE, None))
    yield {"ours, s": ours, "first release, s": released, "ratio": ours / released}


def _seconds_to_the_first_table(commit):
    with checkout(commit) as (folder, variables):
        compileall.compile_dir(folder / "src", quiet=1)
        subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
        variables["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{variables['PATH']}"
        seconds, output = _seconds([sys.executable, "-m", "snakemake", "--cores", "1"], cwd=folder, env=variables)
        if not (folder / "results/quick/report.html").exists():
            raise RuntimeError(output)
        return seconds


def scaling(device):
    """The two sizes take turns, each as a whole job."""
    jobs = {scale: _add_study(f"times-{scale}", scale, epochs=3 if scale == 1 else 1) for scale in (1, 10)}
    seconds, memory = {scale: [] for scale in jobs}, {}
    for _ in range(3):
        for scale, (run, job) in jobs.items():
            (run.folder / CHECKPOINT).unlink(missing_ok=True)
            memory[scale] = _peak_unmapped_mb(job)
            seconds[scale].append(statistics.mean(line["train_seconds"] for line in read_history(run.folder)))
    for scale in jobs:
        epoch = statistics.median(seconds[scale])
        row = {"training graphs": 9000 * scale, "epoch, s": epoch, "ratio": epoch / statistics.median(seconds[1])}
        yield row | {"memory beyond mapped files, MB": memory[scale]}


def _peak_unmapped_mb(command):
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as job:
        while job.poll() is None:
            for line in Path(f"/proc/{job.pid}/status").read_text().splitlines():
                peak = max(peak, int(line.split()[1]) if line.startswith("RssAnon") else 0)
            time.sleep(0.1)
    if job.returncode:
        raise subprocess.CalledProcessError(job.returncode, command)
    return peak // 1024


def no_op(device):
    """Snakemake asks only whether files exist, so empty ones stand in for the 980 finished runs."""
    load_plan("paper")
    planning, _ = _seconds([*SNAKEMAKE, "--dry-run"])
    study = load_plan("paper").study
    files = [run.folder / name for run in study.runs for name in ("train.json", "evaluate.json")]
    for cell in study.cells:
        files += [cell.dataset.folder / "prepare.json", cell.dataset.split_folder / "split.json"]
        files += [derived.folder / "derive.json" for derived in cell.derived]
    made = [file for file in dict.fromkeys(files) if not file.exists()]
    for file in made:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    shutil.copytree(_a_results_folder(), study.folder)
    report_marker(study).touch()
    for file in study.folder.rglob("*"):
        file.touch()
    seconds, output = _seconds(SNAKEMAKE)
    if "Nothing to be done" not in output:
        raise RuntimeError(output)
    for file in made:
        file.unlink()
    yield {"runs": len(study.runs), "dry run from nothing, s": planning, "no-op when finished, s": seconds}


def _a_results_folder():
    _seconds([sys.executable, "-m", "graphshift", "report", "--study=smoke"])
    return load_plan("smoke").study.folder
