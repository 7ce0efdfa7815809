"""Probabilities that mean what they say: softmax(scale * log p + bias), fitted on validation.

With two classes this is Platt scaling (Platt, 1999), and with more it is temperature scaling with a bias a class.
"""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from graphshift.scoring.outputs import as_logits, log_probabilities

SCALE_RANGE = (0.01, 100.0)  # above 0, so that the ranking stays as it is


class Calibration(BaseModel):
    scale: float
    bias: list[float]
    floor: list[float] = []  # the least probability of each class

    def apply(self, logits: np.ndarray) -> np.ndarray:
        scaled = self.scale * log_probabilities(logits) + self.bias
        if not self.floor:
            return as_logits(scaled)
        return as_logits(np.logaddexp(np.log1p(-sum(self.floor)) + log_probabilities(scaled), np.log(self.floor)))

    def hedged(self, y: np.ndarray) -> "Calibration":
        """Mixed with the class shares, at the weight of one graph among those of `y`.

        A line that was fitted to a few graphs says nothing of one far beyond them. The ranking stays as it is.
        """
        counts = np.bincount(y, minlength=len(self.bias)) + 1
        return self.model_copy(update={"floor": (counts / counts.sum() / (len(y) + 1)).tolist()})

    @classmethod
    def fit(cls, outputs: Sequence[np.ndarray], y: np.ndarray) -> "Calibration":
        """`outputs` holds each seed's logits for the same graphs, whose labels are `y`."""
        from scipy.optimize import minimize

        log_p = log_probabilities(np.vstack(outputs))
        classes = log_p.shape[1]
        # Platt's targets: n graphs of a class can vouch for (n + 1) / (n + 2) at most, however well they separate.
        doubt = np.tile(1 / (np.bincount(y)[y] + 2), len(outputs))[:, None]
        targets = np.where(np.tile(y, len(outputs))[:, None] == np.arange(classes), 1 - doubt, doubt / (classes - 1))

        def loss_and_gradient(theta: np.ndarray) -> tuple[float, np.ndarray]:
            log_q = log_probabilities(theta[0] * log_p + theta[1:])
            residual = (np.exp(log_q) - targets) / len(log_q)
            return -(targets * log_q).sum(1).mean(), np.r_[(residual * log_p).sum(), residual.sum(0)]

        # A class that validation lacks keeps its bias of 0; fitting would make it impossible.
        biases = [(None, None) if count else (0, 0) for count in np.bincount(y, minlength=classes)]
        start = np.r_[1.0, np.zeros(classes)]
        theta = minimize(loss_and_gradient, start, jac=True, bounds=[SCALE_RANGE, *biases], tol=1e-10).x
        return cls(scale=theta[0], bias=theta[1:].tolist())
