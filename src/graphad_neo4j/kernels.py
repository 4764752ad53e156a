"""Compiling numeric kernels, and running them on all cores."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")
Value = TypeVar("Value")


def kernel(function: Function) -> Function:
    """Compile with numba: cached on disk, and free of the GIL so that threads overlap."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def thread_count() -> int:
    """The cores that this process may use, or `NUMBA_NUM_THREADS`."""
    return int(numba.config.NUMBA_NUM_THREADS)


def in_threads(work: Callable[[Item], Value], items: Iterable[Item]) -> list[Value]:
    """`work` on every item, in order. Ctrl-C waits only for the items already started."""
    with ThreadPoolExecutor(thread_count()) as pool:
        return list(pool.map(work, items))
