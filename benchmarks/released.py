"""The first release, taken from git's history and run with today's libraries, as a rival to time."""

import io
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from benchmarks.workloads import ROOT

RELEASE = "4207540"
# It runs inside the release, so it may use only what the release had.
STEPPER = """
import sys, time, yaml
from pathlib import Path
from benchmarks.workloads import lay_out_project, workload
from graphshift.stages.hardware import choose_device

lay_out_project(Path())
params = yaml.safe_load(Path("params.yaml").read_text())
params["studies"]["wide"] = params["studies"]["molhiv"] | {"model": {"backbone": "gin", "layers": 5, "width": 300}}
Path("params.yaml").write_text(yaml.safe_dump(params))
steps = workload(*sys.argv[1:], choose_device(threads=1)).steps()
for seconds in map(float, sys.stdin):
    started, taken = time.perf_counter(), 0
    while time.perf_counter() - started < seconds:
        next(steps)
        taken += 1
    print("ms", 1000 * (time.perf_counter() - started) / taken, flush=True)
"""


@cache
def _archive(commit):
    return subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=True).stdout


@contextmanager
def checkout(commit):
    """A fresh copy of a commit, or with `None` of the working tree, and the variables with which Python runs it."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if commit:
            with tarfile.open(fileobj=io.BytesIO(_archive(commit))) as files:
                files.extractall(folder, filter="data")
        else:
            for file in subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines():
                (folder / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / file, folder / file, follow_symlinks=False)
        yield folder, os.environ | {"PYTHONPATH": f"{folder / 'src'}{os.pathsep}{folder}"}


@contextmanager
def released_steps(cell):
    """A contender for `interleaved`, in a process of its own that waits between its turns."""
    with checkout(RELEASE) as (folder, variables):
        (project := folder / "scratch").mkdir()
        (project / "data").symlink_to(Path("data").resolve())  # its keys are today's
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        variables |= {"CUDA_VISIBLE_DEVICES": ""}
        with subprocess.Popen([sys.executable, "-c", STEPPER, *cell], cwd=project, env=variables, **pipes) as stepper:

            def take_turn(seconds):
                print(seconds, file=stepper.stdin, flush=True)
                return next(float(line.split()[1]) for line in stepper.stdout if line.startswith("ms "))

            yield take_turn
