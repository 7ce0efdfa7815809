"""Training steps: ours against plain PyG, and method against method."""

import collections
import itertools
import subprocess
import sys
from unittest import mock

import torch

from benchmarks.workloads import BATCH, ROOT, interleaved, workload
from graphshift.nn.backbones.base import Layer, MixingLayer
from graphshift.registry import METHODS
from graphshift.study.records import peak_memory_mb
from graphshift.training.hardware import choose_device

CELLS = [
    ("quick", "spmotif-0.9", "erm"),
    ("paper", "mnist75sp", "erm"),
    ("molhiv", "molhiv", "erm"),
    ("quick", "spmotif-0.9", "cvg"),
]
PYG_GRAPHS = 3200


def against_pyg(device):
    from benchmarks import plain_pyg

    for cell in CELLS:
        if load := workload(*cell, device):
            contenders = {
                "ours": load.steps(),
                "pyg": plain_pyg.steps(load.new_model(), load.store, load.graphs.ids[:PYG_GRAPHS], BATCH, device),
                "floor": matrix_products(load),
            }
            ms = interleaved(contenders, device)
            row = {"workload": f"{cell[2]}: {load}", "ours, ms": ms["ours"], "PyG, ms": ms["pyg"]}
            yield row | {"ratio": ms["pyg"] / ms["ours"], "products alone, ms": ms["floor"]}


def matrix_products(load):
    """The floor: the three products of each linear map of the plain network, at its mean size, and nothing else."""
    model, rows, sample = load.new_model(), collections.Counter(), 20
    for module in model.method.modules():
        if isinstance(module, torch.nn.Linear):
            module.register_forward_hook(lambda layer, x, _: rows.update({layer: x[0].numel() // layer.in_features}))
    with mock.patch.object(MixingLayer, "block", Layer.block):
        list(itertools.islice(load.steps(model), sample))
    operands = [
        [layer.weight.new_ones(total // sample, width) for width in layer.weight.shape] + [layer.weight.detach()]
        for layer, total in rows.items()
    ]
    if load.graphs.device.type == "cpu":
        operands = [[tensor.numpy() for tensor in each] for each in operands]
    while True:
        yield [(x @ weight.T, grad @ weight, grad.T @ x) for grad, x, weight in operands]


def every_method(device):
    loads = {
        name: workload("methods", "spmotif-small", name, device) for name in METHODS.names() if METHODS[name].is_network
    }
    ms = interleaved({name: load.steps() for name, load in loads.items()}, device, rounds=5)
    for name in sorted(ms, key=ms.get):
        yield {"method": name, "step, ms": ms[name], "times ERM": ms[name] / ms["erm"]}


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
