"""For a method whose training is more than one optimiser on one loss."""

from abc import abstractmethod

from graphshift.graphs.batch import GraphBatch
from graphshift.methods.base import LossTerms, Method
from graphshift.nn.optimisers import Optimiser


class OwnStep(Method):
    """The loop calls `step` in place of `loss`, and updates nothing itself.

    It is a class of its own because a method written for an earlier release may use the name `step` for anything.
    """

    @abstractmethod
    def step(self, batch: GraphBatch, optimiser: Optimiser) -> LossTerms:
        """Update the weights, and return the terms to log.

        `optimiser.minimise(loss)` steps on `trained_parameters()` with the study's optimiser, schedule and clipping.
        """

    def loss(self, batch: GraphBatch) -> LossTerms:
        raise NotImplementedError("this method has `step` instead")
