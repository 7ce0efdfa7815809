"""How fast `graphshift inspect` reads molecules."""

import os
import subprocess
import sys
import time
from pathlib import Path

from rdkit import Chem, rdBase

from benchmarks.models import has_mirror
from benchmarks.released import RELEASE, checkout


def hiv_rows(count, path, kekulised=False):
    """The first rows of MoleculeNet's HIV.csv, whose SMILES are canonical unless they are `kekulised`."""
    header, *lines = Path(os.environ["GRAPHSHIFT_MIRROR"], "hiv/HIV.csv").read_text().split()[: count + 1]
    if kekulised:
        with rdBase.BlockLogs():
            rows = [(Chem.MolFromSmiles(smiles), rest) for smiles, rest in (line.split(",", 1) for line in lines)]
        lines = [f"{Chem.MolToSmiles(molecule, kekuleSmiles=True)},{rest}" for molecule, rest in rows if molecule]
    Path(path).write_text("\n".join([header, *lines]))
    return str(path)


def seconds_for(*arguments, variables=None):
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "graphshift", *arguments], env=variables, capture_output=True, check=True)
    return time.perf_counter() - started


def inspecting(device):
    """Whole commands with their defaults, so that today's standardises and the release's does not."""
    if not has_mirror():
        return
    with checkout(RELEASE) as (_, variables):
        for rows, kekulised in ((4_000, False), (40_000, False), (40_000, True)):
            command = "inspect", hiv_rows(rows, "hiv.csv", kekulised), "--target", "HIV_active"
            ours, theirs = seconds_for(*command), seconds_for(*command, variables=variables)
            spelling = "Kekulé" if kekulised else "canonical"
            yield {"molecules": rows, "SMILES": spelling, "ours, s": ours, "0.1.0, s": theirs, "ratio": ours / theirs}
