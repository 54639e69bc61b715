"""How results on the host are allocated."""

import contextvars
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import DType, Shape

WIDE_ALIGNMENT = 64  # JAX, TensorFlow and TVM view nothing less; NumPy promises 16


def aligned_empty(shape: Shape, dtype: DType) -> NDArray[Any]:
    block = np.empty(math.prod(shape) * dtype.itemsize + WIDE_ALIGNMENT, np.uint8)
    return np.ndarray(shape, dtype, block, -block.ctypes.data % WIDE_ALIGNMENT)


allocator: contextvars.ContextVar[Callable[[Shape, DType], NDArray[Any]]] = contextvars.ContextVar(
    "allocator", default=np.empty
)
