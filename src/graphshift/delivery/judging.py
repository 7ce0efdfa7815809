"""For each end point of a winner: what validation adds to it, and then what the test part says of it."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from graphshift.delivery.assessment import assess
from graphshift.delivery.calibration import Calibration
from graphshift.delivery.conformal import FEWEST_GRAPHS, reach_of, spread_by_novelty
from graphshift.delivery.held_out import HeldOut
from graphshift.delivery.skill import constant_outputs, enrichment, skill_of
from graphshift.scoring.outputs import log_probabilities
from graphshift.tensor_files import Arrays


@dataclass(frozen=True)
class EndPoint:
    name: str
    classes: tuple[str, ...]
    metric: str
    trained_on: np.ndarray  # its values in the training part
    val: HeldOut
    folds: HeldOut | None
    groups: np.ndarray  # for each graph of the store, which the split drew together
    novelty: Callable[[HeldOut], np.ndarray]  # from the graphs that were trained on in its place

    def calibration(self) -> Calibration:
        held_out = self.folds or self.val
        if len(np.unique(held_out.y)) < 2:  # of several end points, validation may lack a class of one
            return Calibration(scale=1, bias=[0] * len(self.classes)).hedged(self.trained_on)
        return Calibration.fit(held_out.outputs, held_out.y).hedged(held_out.y)

    def reach(self) -> float | None:
        """The validation part serves best: the folds' common scaffolds are easier than a test part's."""
        held_out = self.folds if self.folds and len(self.val.y) < FEWEST_GRAPHS else self.val
        if not len(held_out.y):
            return None
        return reach_of(held_out.y, [each[:, 0] for each in held_out.outputs], self._spreads(held_out))

    def findings(self, test: HeldOut, calibration: Calibration | None, reach: float | None) -> dict[str, Any]:
        constant = constant_outputs(self.trained_on, len(self.classes))
        earlier, tested = (
            skill_of(self.metric, each.y, each.outputs, constant, self.groups[each.ids])
            for each in (self.folds or self.val, test)
        )
        found: dict[str, Any] = {"name": self.name, "classes": self.classes, "graphs": len(test.y)}
        found |= {"val": earlier and asdict(earlier), "test": tested and asdict(tested)}
        if not tested:
            return found
        found |= assess(test.outputs, test.y, self.novelty(test), calibration)
        if len(self.classes) <= 2:
            found["enrichment"] = enrichment(test.y, test.outputs)
        errors = np.abs([each[:, 0] - test.y for each in test.outputs])
        if not self.classes and test.y.var():
            found["r2"] = 1 - np.mean(errors**2) / test.y.var()
        if reach is not None:
            half_widths = reach * np.array(self._spreads(test))
            found |= {"coverage": np.mean(errors <= half_widths), "width": 2 * half_widths.mean()}
        return found

    def as_predicted(self, test: HeldOut, calibration: Calibration | None, reach: float | None) -> Arrays:
        """The first seed's, for the report to draw: `values` are probabilities of each class, or estimates."""
        outputs = test.outputs[0]
        values = np.exp(log_probabilities(calibration.apply(outputs))) if calibration else outputs
        half_widths = {} if reach is None or not len(test.y) else {"half_width": reach * self._spreads(test)[0]}
        return {"ids": test.ids, "y": test.y, "values": values, **half_widths}

    def _spreads(self, held_out: HeldOut) -> list[np.ndarray]:
        if held_out.spreads:
            return [each[:, 0] for each in held_out.spreads]
        return [spread_by_novelty(self.novelty(held_out))] * len(held_out.outputs)
