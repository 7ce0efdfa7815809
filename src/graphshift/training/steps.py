"""One training step, and the log of an epoch's steps."""

import math
from collections import defaultdict
from typing import NamedTuple

import torch
from torch import Tensor

from graphshift.graphs.batch import GraphBatch
from graphshift.methods.base import Method
from graphshift.methods.own_step import OwnStep
from graphshift.methods.terms import Diagnostic
from graphshift.nn.optimisers import Optimiser
from graphshift.study.plugins import Breach
from graphshift.training.contract import checked_terms


class Divergence(Exception):
    """Something stopped being a finite number."""


class Name(NamedTuple):
    text: str
    is_loss: bool  # or a diagnostic


def train_step(method: Method, optimiser: Optimiser, batch: GraphBatch) -> tuple[tuple[Name, ...], Tensor]:
    """What the method reports, and the values, [names], still on the device."""
    if isinstance(method, OwnStep):
        scalars = checked_terms(method, "step", terms := method.step(batch, optimiser), batch.x.device)
    else:
        scalars = checked_terms(method, "loss", terms := method.loss(batch), batch.x.device)
        losses = [scalars[name] for name, term in terms.items() if not isinstance(term, Diagnostic)]
        if not any(loss.requires_grad for loss in losses):
            raise Breach(method, "loss", "returned no term that depends on a parameter. Is one detached, or an item()?")
        optimiser.minimise(sum(losses[1:], losses[0]))
    names = tuple(Name(name, not isinstance(term, Diagnostic)) for name, term in terms.items())
    return names, torch.stack([value.detach().float() for value in scalars.values()])


class EpochLog:
    """It is read once an epoch, because a look at each step would make a GPU wait."""

    def __init__(self) -> None:
        self.steps = 0
        self._groups: dict[tuple[Name, ...], dict[int, Tensor]] = defaultdict(dict)  # steps that report the same names

    def add(self, names: tuple[Name, ...], values: Tensor) -> None:
        self._groups[names][self.steps] = values
        self.steps += 1

    def means(self) -> dict[str, float]:
        """Each name's mean over the steps that reported it, and as `loss` the mean over all steps of their sum."""
        series: dict[Name, dict[int, float]] = defaultdict(dict)
        for names, steps in self._groups.items():
            for name, values in zip(names, torch.stack(list(steps.values())).T.tolist(), strict=True):
                series[name] |= dict(zip(steps, values, strict=True))
        losses = {name.text: values for name, values in series.items() if name.is_loss}
        _require_finite(losses)
        finite = {name.text: list(filter(math.isfinite, values.values())) for name, values in series.items()}
        total = sum(sum(values.values()) for values in losses.values()) / self.steps
        return {"loss": total} | {name: sum(values) / len(values) for name, values in finite.items() if values}


def _require_finite(losses: dict[str, dict[int, float]]) -> None:
    """The first bad step names the cause, since after it everything is bad."""
    bad = [
        (step, name) for name, values in losses.items() for step, value in values.items() if not math.isfinite(value)
    ]
    if bad:
        first = min(bad)[0]
        culprits = ", ".join(f"'{name}'" for step, name in bad if step == first)
        raise Divergence(f"the loss term {culprits} was not finite")
