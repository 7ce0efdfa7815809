"""Loops compiled by numba, which needs no compiler on the machine."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function, **options: Any) -> Function:
    """`numba.njit`, cached on disk where some folder is writable.

    numba watches only a function's own file: after editing one that other files call, delete `__pycache__`.
    """
    try:
        return cast(Function, numba.njit(cache=True, error_model="numpy", **options)(function))
    except RuntimeError:  # a read-only install and no home folder
        return cast(Function, numba.njit(error_model="numpy", **options)(function))
