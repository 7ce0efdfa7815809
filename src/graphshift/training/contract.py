"""What the loop needs of a method's answers. A breach is told as the file and the function to mend."""

from typing import Any

import torch
from torch import Tensor

from graphshift.graphs.batch import GraphBatch
from graphshift.methods.base import Method
from graphshift.methods.terms import Diagnostic
from graphshift.study.plugins import Breach, described


def checked_terms(method: Method, function: str, terms: Any, device: torch.device) -> dict[str, Tensor]:
    """Every term and diagnostic, as a scalar tensor."""
    if not isinstance(terms, dict) or not terms or not all(isinstance(name, str) for name in terms):
        wanted = 'must return a dict of named terms, such as {"risk": ...}'
        raise Breach(method, function, f"{wanted}, and returned {described(terms)}")
    scalars = {}
    for name, term in terms.items():
        value = term.value if isinstance(term, Diagnostic) else term
        if isinstance(value, int | float):
            value = torch.full((), value, dtype=torch.float32, device=device)
        if not isinstance(value, Tensor) or value.numel() != 1:
            wanted = f"must give one number for the term '{name}', such as a mean over the batch"
            raise Breach(method, function, f"{wanted}, and gave {described(value)}")
        scalars[name] = value.reshape(()) if value.dim() else value
    return scalars


def checked_logits(method: Method, batch: GraphBatch) -> Tensor:
    logits, shape = method(batch), [len(batch), method.task.outputs]
    if not isinstance(logits, Tensor) or list(logits.shape) != shape:
        wanted = f"must return logits of shape [graphs, self.task.outputs], here {shape}"
        raise Breach(method, "forward", f"{wanted}, and returned {described(logits)}")
    return logits
