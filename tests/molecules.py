"""Made-up molecules, whose target is how many nitrogen atoms their side chain has."""

import csv
from itertools import product

import numpy as np

RINGS = ["C1CC1", "C1CCC1", "C1CCCC1", "C1CCCCC1", "c1ccccc1", "C1CCOC1", "C1CCSC1", "c1ccoc1", "c1ccsc1", "C1COCCC1"]
CHAINS = {"CC": 0, "OCC": 0, "ClC": 0, "NC": 1, "CNC": 1, "NCNC": 2}
TARGETS = {
    "binary": lambda nitrogens: "active" if nitrogens else "inactive",
    "classes": lambda nitrogens: ["none", "one", "two"][nitrogens],
    "regression": lambda nitrogens: 5000.5 + 1000 * nitrogens,
}


def write_molecules(path, kind="binary", count=240):
    """Each pair of rings is a scaffold. Returns the rows."""
    every = list(product(CHAINS, RINGS, RINGS))
    chosen = [every[number] for number in np.random.default_rng(0).permutation(len(every))[:count]]
    rows = [
        {"smiles": f"{chain}{first}C{second}", "y": TARGETS[kind](CHAINS[chain]), "assay": f"A{number % 3}"}
        for number, (chain, first, second) in enumerate(chosen)
    ]
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return rows


def study_of(path, methods):
    """Changes to the tiny params.yaml."""
    return {
        "datasets/mine": {"base": "file", "path": str(path), "target": "y"},
        "studies/tiny/datasets": ["mine"],
        "studies/tiny/methods": methods,
        "studies/tiny/model": {"backbone": "gin", "layers": 1, "width": 16, "readout": "sum"},
        "studies/tiny/training": {"epochs": 12, "lr": 0.01},
        "studies/tiny/deliver": "model",
        "methods/forest": {"trees": 30},
        "methods/boosting": {"trees": 40, "rate": 0.2},
    }
