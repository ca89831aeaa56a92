"""Numba, set up the way every inner loop here wants it."""

from collections.abc import Callable
from typing import Any, cast

import numba


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use, keep the result on disk, and let other threads run meanwhile."""
    return cast(Function, numba.njit(function, cache=True, nogil=True, error_model="numpy"))
