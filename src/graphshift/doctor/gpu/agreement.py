"""Whether a device computes what the CPU does: in one step, and across a checkpoint."""

import statistics
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only

from graphshift.doctor.gpu.workloads import Workload
from graphshift.training.contract import checked_terms

CPU = torch.device("cpu")


def step_gaps(workload: Workload, device: torch.device) -> tuple[float, float]:
    """|a - b| / |b| for the loss terms, and for the gradient, where b is the CPU's.

    Each is the median over the batches, because rounding can tip a method's choice of the best edges in one of them.
    """
    with _threads(1):
        expected = list(_steps(workload, CPU))
    with _threads(2):  # a job of one thread takes shortcuts through NumPy; this leaves a CPU on the path of a GPU
        found = list(_steps(workload, device))
    losses, gradients = (
        statistics.median(_gap(ours[part], theirs[part]) for ours, theirs in zip(found, expected, strict=True))
        for part in (0, 1)
    )
    return losses, gradients


def resume_gap(workload: Workload, device: torch.device) -> float:
    """Train an epoch on `device`, a second on the CPU and a third on `device`, through one checkpoint.

    Returns the largest gap between the two devices' predictions from the same checkpoint.
    """
    gaps = []
    with tempfile.TemporaryDirectory() as folder:
        for epochs, (trains, reads) in enumerate([(device, CPU), (CPU, device), (device, CPU)], 1):
            training, logits = workload.training.model_copy(update={"epochs": epochs}), []
            for each in (trains, reads):
                graphs = workload.graphs(each)
                model = workload.untrained(graphs)
                model.method.is_warm = lambda: True  # type: ignore[method-assign]
                progress = model.fit(graphs, graphs, training, Path(folder, "checkpoint"))
                if progress.divergence:
                    raise ArithmeticError(progress.divergence)
                logits.append(model.predict(graphs))
            gaps.append(_gap(*logits))
    return max(gaps)


def _steps(workload: Workload, device: torch.device) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    graphs = workload.graphs(device)
    for number, batch in enumerate(graphs.batches(workload.training.batch_size)):
        method = workload.untrained(graphs).method
        for module in method.modules():
            if isinstance(module, nn.Dropout):
                module.p = 0.0  # the CPU draws its masks in a way of its own
        method.start_epoch(workload.training.epochs)  # the last stage, if it has several
        torch.manual_seed(number)
        with _DrawingOnTheCPU():
            terms = torch.stack(list(checked_terms(method, "loss", method.loss(batch), device).values()))
        gradients = torch.autograd.grad(terms.sum(), list(method.trained_parameters()), materialize_grads=True)
        yield terms.detach().cpu().numpy(), torch.cat([each.flatten() for each in gradients]).cpu().numpy()


class _DrawingOnTheCPU(TorchDispatchMode):
    """Each device has a generator of its own, so only this gives two devices the same random numbers."""

    def __torch_dispatch__(self, operation: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if torch.Tag.nondeterministic_seeded not in operation.tags:
            return operation(*args, **kwargs)
        device = kwargs.get("device") or (args[0].device if isinstance(args[0], Tensor) else CPU)
        moved, options = tree_map_only(Tensor, Tensor.cpu, (args, kwargs))
        drawn = operation(*moved, **options | ({"device": CPU} if "device" in options else {}))
        is_in_place = operation.overloadpacket.__name__.endswith("_")
        return args[0].copy_(drawn) if is_in_place else tree_map_only(Tensor, lambda each: each.to(device), drawn)


def _gap(found: np.ndarray, expected: np.ndarray) -> float:
    """Infinite if either is not finite."""
    gap = np.linalg.norm(found - expected) / max(float(np.linalg.norm(expected)), 1e-6)
    return float(gap) if np.isfinite(gap) else np.inf


@contextmanager
def _threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)
