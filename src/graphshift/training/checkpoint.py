"""All that a run needs in order to go on after a kill.

It is written by rename after each epoch, so no signal handler is needed and SIGKILL is no worse than SIGTERM. It
holds no random state: each epoch seeds itself from the run's seed and its own number.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import nn

from graphshift.methods.base import Method
from graphshift.methods.clock import Clock
from graphshift.tensor_files import Arrays, read_tensors, write_tensors
from graphshift.training.own_state import own_state, restore_own_state

IN_HEADER = ("history", "best_epoch", "id_best_epoch", "reads_length")


@dataclass
class Progress:
    history: list[dict[str, Any]] = field(default_factory=list)
    best_epoch: int | None = None
    best_weights: Arrays = field(default_factory=dict)
    id_best_epoch: int | None = None  # on `id_val`, where the data set has it
    id_best_weights: Arrays = field(default_factory=dict)
    reads_length: bool = False  # the method or the schedule has asked for the share of training done
    divergence: str | None = None  # what turned non-finite, and when

    @property
    def best(self) -> dict[str, Any]:
        assert self.best_epoch is not None
        return self.history[self.best_epoch - 1]


def weights_of(module: nn.Module) -> Arrays:
    return {name: tensor.cpu().numpy().copy() for name, tensor in module.state_dict().items()}


def load_weights(module: nn.Module, weights: Arrays) -> None:
    module.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})


def save_checkpoint(path: Path, method: Method, optimiser: nn.Module, progress: Progress) -> None:
    own, own_arrays = own_state(method)
    groups = {"method": weights_of(method), "optimiser": weights_of(optimiser), "own": own_arrays}
    groups |= {"best": progress.best_weights, "id_best": progress.id_best_weights}
    arrays = {f"{group}/{name}": array for group, weights in groups.items() for name, array in weights.items()}
    write_tensors(path, arrays, {name: getattr(progress, name) for name in IN_HEADER} | {"own": own})


def resume(path: Path, method: Method, optimiser: nn.Module, clock: Clock) -> Progress:
    """Load the checkpoint into `method` and `optimiser`, if there is one."""
    if not path.exists():
        return Progress()
    arrays, header = read_tensors(path)

    def group(prefix: str) -> Arrays:
        return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}

    if "own" in header:  # the first release stored no more than weights
        for line in header["history"]:  # a stage may have made an optimiser, whose state is about to be loaded
            clock.epochs_done = line["epoch"] - 1
            method.start_epoch(line["epoch"])
    load_weights(method, group("method/"))
    load_weights(optimiser, group("optimiser/"))
    if "own" in header:
        restore_own_state(method, header["own"], group("own/"))
    stored = {name: header[name] for name in IN_HEADER if name in header}
    return Progress(**stored, best_weights=group("best/"), id_best_weights=group("id_best/"))
