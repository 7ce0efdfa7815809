"""What a method's `loss` or `step` returns."""

from dataclasses import dataclass

from torch import Tensor


@dataclass(frozen=True)
class Diagnostic:
    """A number that is logged beside the loss terms, and never minimised. Steps where it is NaN do not count."""

    value: Tensor | float


LossTerms = dict[str, Tensor | Diagnostic]  # scalars, already weighted: the loop minimises their sum and logs each
