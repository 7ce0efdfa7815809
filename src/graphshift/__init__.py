"""Which graph classifier holds up when the test graphs differ from the training graphs?

The Python API is these names, `graphshift.plugin` and `graphshift.bayes`. docs/reference/python.md describes it.
"""

from importlib import import_module
from typing import Any

# Imported on first use, so that the command line and the workflow start without torch.
_HOMES = {
    "UserError": "errors",
    "fit": "modelling.fit",
    "load_model": "delivery.predictor",
    "load_results": "report.stored_results",
    "save_graphs": "inputs.pyg",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'graphshift' has no attribute {name!r}")
    return getattr(import_module(f"graphshift.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
