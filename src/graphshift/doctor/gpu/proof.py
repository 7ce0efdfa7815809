"""The checks in their order, each as a finding."""

import os
from collections.abc import Iterator

import torch

from graphshift.doctor.findings import Finding
from graphshift.doctor.gpu.agreement import resume_gap, step_gaps
from graphshift.doctor.gpu.timing import steps_a_second
from graphshift.doctor.gpu.workloads import Workload, workloads
from graphshift.training.hardware import gpu_problem, set_up_process

# Relative. Rounding gives about 1e-6 in a loss. In a gradient it gives more, wherever it tips a ReLU or a maximum.
LIMITS = {"losses": 1e-3, "gradients": 2e-2, "predictions after a resume": 2e-2}
TIMED = (("spmotif", "erm"), ("molhiv", "erm"), ("molhiv", "cvg"))
SHARING_RUNS = 4


def prove(device: torch.device, is_small: bool = False) -> Iterator[Finding]:
    if device.type == "cuda" and (problem := gpu_problem()):
        yield Finding("problem", "GPU", problem)
        return
    set_up_process(threads=1)
    name = torch.cuda.get_device_name() if device.type == "cuda" else "the CPU"
    yield Finding("ok", "Device", f"{name}, with torch {torch.__version__}")
    cells = workloads(is_small)
    for source, of_source in cells.items():
        yield from _agreement(source, of_source, device)
    timed = [each for source, method in TIMED for each in cells[source] if each.name == method]
    for workload in timed[:1] if is_small else timed:
        yield _speed(workload, device, seconds=0.2 if is_small else 4)


def _agreement(source: str, cells: list[Workload], device: torch.device) -> Iterator[Finding]:
    sound = []
    for workload in cells:
        subject = f"{workload.name} on {source}"
        try:
            gaps = dict(zip(LIMITS, (*step_gaps(workload, device), resume_gap(workload, device)), strict=True))
        except Exception as error:  # whatever one method raises, the others are still worth trying
            yield Finding("problem", subject, f"{type(error).__name__}: {error}")
            continue
        if over := [f"{name} by {gap:.2g}" for name, gap in gaps.items() if gap > LIMITS[name]]:
            yield Finding("problem", subject, f"It differs from the CPU's {', '.join(over)}. Train it on the CPU.")
        else:
            sound.append(gaps)
    if sound:
        worst = ", ".join(f"{name} {max(gaps[name] for gaps in sound):.0e}" for name in LIMITS)
        yield Finding("ok", source, f"{len(sound)} methods train, and agree with the CPU. Largest gaps: {worst}")


def _speed(workload: Workload, device: torch.device, seconds: float) -> Finding:
    subject = f"Speed of {workload.name} on {workload.source}"
    runs = max(2, min(SHARING_RUNS, os.cpu_count() or 1))
    try:
        alone, together = (steps_a_second(workload, device, count, seconds) for count in (1, runs))
    except Exception as error:  # such as a GPU that admits one process only
        return Finding("problem", subject, f"{type(error).__name__}: {error}")
    shared = f"{runs} at once take {together:,.0f} between them, {together / alone:.1f} times as many"
    return Finding("ok", subject, f"one run takes {alone:,.0f} steps a second; {shared}")
