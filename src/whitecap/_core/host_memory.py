"""How results on the host are allocated."""

import contextlib
import contextvars
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import DType, Shape

WIDE_ALIGNMENT = 64  # JAX, TensorFlow and TVM view nothing less; NumPy promises 16
_HUGE_PAGE = 2 << 20


def aligned_empty(shape: Shape, dtype: DType) -> NDArray[Any]:
    """An array of a few huge pages starts on one, or else half of it would be faulted in as small pages."""
    size = math.prod(shape) * dtype.itemsize
    alignment = _HUGE_PAGE if size >= 2 * _HUGE_PAGE else WIDE_ALIGNMENT
    block = np.empty(size + alignment, np.uint8)
    return np.ndarray(shape, dtype, block, -block.ctypes.data % alignment)


allocator: contextvars.ContextVar[Callable[[Shape, DType], NDArray[Any]]] = contextvars.ContextVar(
    "allocator", default=np.empty
)


@contextlib.contextmanager
def aligned_results() -> Iterator[None]:
    token = allocator.set(aligned_empty)
    try:
        yield
    finally:
        allocator.reset(token)
