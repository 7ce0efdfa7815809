"""Training steps: ours against the first release and plain PyG, and method against method."""

import itertools
import subprocess
import sys
from contextlib import nullcontext
from unittest import mock

import torch

from benchmarks.released import released_steps
from benchmarks.workloads import BATCH, ROOT, interleaved, workload
from graphshift.nn import products
from graphshift.registry import METHODS
from graphshift.study.records import peak_memory_mb
from graphshift.training.hardware import choose_device

CELLS = [
    ("quick", "spmotif-0.9", "erm"),
    ("paper", "mnist75sp", "erm"),
    ("molhiv", "molhiv", "erm"),
    ("wide", "molhiv", "erm"),
    ("quick", "spmotif-0.9", "cvg"),
]
PYG_GRAPHS = 3200
SAMPLED_STEPS = 5


def against_pyg(device):
    from benchmarks import plain_pyg

    for cell in CELLS:
        if not (load := workload(*cell, device)):
            continue
        with released_steps(cell) if device.type == "cpu" else nullcontext() as released:
            contenders = {
                "ours": load.steps(),
                **({"first release": released} if released else {}),
                "PyG": plain_pyg.steps(load.new_model(), load.store, load.graphs.ids[:PYG_GRAPHS], BATCH, device),
                "products alone": matrix_products(load),
            }
            ms = interleaved(contenders, device, rounds=25)
        times = {f"{name}, ms": each for name, each in ms.items()}
        yield {"workload": f"{cell[2]}: {load}", **times, "PyG over ours": ms["PyG"] / ms["ours"]}


def matrix_products(load):
    """The floor: the matrix products of some real steps, and nothing else."""
    steps, operands = load.steps(), []
    for _ in range(SAMPLED_STEPS):
        with mock.patch.object(products, "IS_INTEL", True), torch.profiler.profile(record_shapes=True) as profile:
            next(steps)  # all of its products now go through torch, where they can be seen
        shapes = [event.input_shapes[:2] for event in profile.events() if event.name == "aten::mm"]
        shapes += [event.input_shapes[1:3] for event in profile.events() if event.name == "aten::addmm"]
        operands.append([[torch.ones(shape, device=load.graphs.device) for shape in pair] for pair in shapes])
    multiply = torch.mm
    if load.graphs.device.type == "cpu":
        multiply, operands = products.product, [[(a.numpy(), b.numpy()) for a, b in step] for step in operands]
    for step in itertools.cycle(operands):
        for left, right in step:
            multiply(left, right)
        yield


def every_method(device):
    """A method whose step costs no more than its passes explain has the same ratio to ERM in both columns."""
    names = [name for name in METHODS.names() if METHODS[name].is_network]
    loads = {name: workload("methods", "spmotif-small", name, device) for name in names}
    contenders = {(name, "step"): load.steps() for name, load in loads.items()}
    contenders |= {(name, "products"): matrix_products(load) for name, load in loads.items()}
    ms = interleaved(contenders, device, rounds=7)
    for name in sorted(names, key=lambda name: ms[name, "step"]):
        ratios = {f"{part}, times ERM's": ms[name, part] / ms["erm", part] for part in ("step", "products")}
        yield {"method": name, "step, ms": ms[name, "step"], **ratios}


def peak_memory(device):
    """Each side in a process of its own, holding the whole training set."""
    for cell in CELLS[:3]:
        if load := workload(*cell, device):
            mb = {side: _peak_of(side, cell) for side in ("ours", "pyg")}
            yield {"workload": str(load), "ours, MB": mb["ours"], "PyG, MB": mb["pyg"], "ratio": mb["pyg"] / mb["ours"]}


def _peak_of(side, cell):
    code = (
        f"import sys; sys.path.insert(0, {str(ROOT)!r}); import benchmarks.steps as s; s.print_peak({side!r}, {cell})"
    )
    return int(subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout)


def print_peak(side, cell):
    load = workload(*cell, device := choose_device(threads=1))
    steps = load.steps()
    if side == "pyg":
        from benchmarks import plain_pyg

        steps = plain_pyg.steps(load.new_model(), load.store, load.graphs.ids, BATCH, device)
    for _ in itertools.islice(steps, 100):
        pass
    print(peak_memory_mb())
