"""Train every method and backbone a little, in the present folder, and print each result by its path."""

import hashlib
import json
from pathlib import Path
from typing import Any

from graphshift.registry import BACKBONES, METHODS
from graphshift.study.evaluations import evaluation_files
from graphshift.tensor_files import read_tensors
from tests.molecules import write_molecules
from tests.projects import plan_with, run_all


def probe() -> dict[str, Any]:
    """Data as a hash, and a run's outputs as numbers, because a faster way to the same result rounds differently.

    The networks are narrow, so that training does not magnify that. No kernel runs on them; tests hold those to torch.
    """
    write_molecules(Path("classes.csv"), "binary", count=100)
    write_molecules(Path("values.csv"), "regression", count=100)
    backbones = [name for name in BACKBONES.names() if not BACKBONES[name].reads_arcs]
    networks = [name for name in METHODS.names() if METHODS[name].is_network]
    changes = {
        "datasets/classes": {"base": "file", "path": "classes.csv", "target": "y"},
        "datasets/values": {"base": "classes", "path": "values.csv", "split": {"by": "random"}},
        **{f"methods/on-{name}": {"base": "erm", "model": {"backbone": name}} for name in backbones},
        "methods/forest": {"trees": 3},
        "methods/gala": {"assistant_epochs": 1},
        "methods/gsat": {"decay_epochs": 1},
        "studies/tiny/datasets": ["motifs", "classes", "values"],
        "studies/tiny/model": {"backbone": "leconv", "layers": 2, "width": 8, "dropout": 0.1},
        "studies/tiny/training/epochs": 3,
        "studies/tiny/per_dataset": {
            "motifs": {"more_methods": [*networks, *(f"on-{name}" for name in backbones)]},
            "classes": {
                "more_methods": ["forest", "ensemble"],
                "model": {"backbone": "gin", "virtual_node": True},
            },
        },
    }
    run_all(study := plan_with(changes).study)

    found: dict[str, Any] = {str(path): _hash_of_arrays(path) for path in Path("data").rglob("*.safetensors")}
    found |= {str(path): hashlib.sha256(path.read_bytes()).hexdigest() for path in Path("data").rglob("*.bin")}
    for run in study.runs:
        record, marker = evaluation_files(run)
        scores = json.loads(record.read_text())["metrics"]
        found[str(run.folder)] = _numbers_in(run.folder / "validation.safetensors")
        found[str(marker)] = _numbers_in(run.folder / "predictions.safetensors")
        found[str(marker)] += [score for name, score in sorted(scores.items()) if name != "peak_memory_mb"]
    return found


def _numbers_in(path: Path) -> list[float]:
    arrays, _ = read_tensors(path)
    return [number for name in sorted(arrays) for number in arrays[name].ravel().tolist()]


def _hash_of_arrays(path: Path) -> str:
    arrays, _ = read_tensors(path)
    return hashlib.sha256(b"".join(arrays[name].tobytes() for name in sorted(arrays))).hexdigest()


if __name__ == "__main__":
    print(json.dumps(probe()))
