"""Whole commands on public molecules, with their time and memory."""

import contextlib
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import psutil
from rdkit import Chem, rdBase


class Cost(NamedTuple):
    seconds: float
    memory_mb: int  # the peak of all its processes together, with shared pages counted once


def has_mirror():
    if not os.environ.get("GRAPHSHIFT_MIRROR"):
        print("Skipped: GRAPHSHIFT_MIRROR is not set.")
    return bool(os.environ.get("GRAPHSHIFT_MIRROR"))


def mirrored(name):
    return str(Path(os.environ["GRAPHSHIFT_MIRROR"], name))


def hiv_rows(count, kekulised=False):
    """A file of rows from all over MoleculeNet's HIV.csv, whose SMILES are canonical unless they are `kekulised`."""
    header, *lines = Path(mirrored("hiv/HIV.csv")).read_text().split()
    lines = [lines[at * len(lines) // count] for at in range(count)]
    if kekulised:
        with rdBase.BlockLogs():
            rows = [(Chem.MolFromSmiles(smiles), rest) for smiles, rest in (line.split(",", 1) for line in lines)]
        lines = [f"{Chem.MolToSmiles(molecule, kekuleSmiles=True)},{rest}" for molecule, rest in rows if molecule]
    Path("hiv.csv").write_text("\n".join([header, *lines]))
    return "hiv.csv"


def cost_of(*command, variables=None):
    with Path("command.log").open("w") as log:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, command)), env=variables, stdout=log, stderr=subprocess.STDOUT)
        status = None
        while status is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                peak = max(
                    peak, sum(each.memory_full_info().pss for each in (process, *process.children(recursive=True)))
                )
            with contextlib.suppress(psutil.TimeoutExpired):
                status = process.wait(1)
    if status:
        raise RuntimeError(Path("command.log").read_text()[-3000:])
    return Cost(time.perf_counter() - started, peak >> 20)


def graphshift(*arguments, variables=None):
    return cost_of(sys.executable, "-m", "graphshift", *arguments, variables=variables)
