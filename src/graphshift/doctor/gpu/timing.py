"""Training steps a second, of one run alone on a device and of several that share it."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import torch

from graphshift.doctor.gpu.workloads import Workload
from graphshift.nn.optimisers import Adam
from graphshift.training.hardware import set_up_process
from graphshift.training.steps import train_step

START_SECONDS = 120  # for every process to import torch and reach the device


def steps_a_second(workload: Workload, device: torch.device, runs: int, seconds: float) -> float:
    """Summed over `runs` processes, which start together, as the runs of one allocation do."""
    context = multiprocessing.get_context("spawn")  # a forked process cannot use CUDA
    with context.Manager() as manager, ProcessPoolExecutor(runs, context) as pool:
        start = manager.Barrier(runs, timeout=START_SECONDS)
        return sum(pool.map(partial(_one_run, workload, device, seconds), [start] * runs))


def _one_run(workload: Workload, device: torch.device, seconds: float, start: Any) -> float:
    set_up_process(threads=1)
    graphs = workload.graphs(device)
    method = workload.untrained(graphs).method
    optimiser = Adam(method.trained_parameters, workload.training.lr)

    def epoch() -> list[torch.Tensor]:
        return [train_step(method, optimiser, batch)[1] for batch in graphs.batches(workload.training.batch_size)]

    epoch()[-1].cpu()  # reading a value waits for the device
    start.wait()
    started, steps = time.perf_counter(), 0
    while time.perf_counter() - started < seconds:
        steps += len(values := epoch())
    values[-1].cpu()
    return steps / (time.perf_counter() - started)
