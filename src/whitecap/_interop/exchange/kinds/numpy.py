"""NumPy arrays, and whatever NumPy can read: tuples, numbers, buffers, and objects with `__array__`."""

from typing import Any

import numpy as np

from ...numpy import refuse_masked
from ..buffer import Buffer, of_numpy
from ..elements import dtype_of
from .kind import Kind


class _NumPy(Kind):
    title = "NumPy"
    is_native = True
    lives_on_gpu = False

    def describe(self, x: Any) -> Buffer:
        refuse_masked(x, "x")
        if isinstance(x, np.ndarray):
            return of_numpy(x)
        if hasattr(x, "__dask_graph__"):
            raise TypeError("x is lazy; call .compute() on it first, or convert each chunk with map_blocks")
        if isinstance(x, bytes):  # NumPy would take it for one string
            x = memoryview(x)
        try:
            return of_numpy(np.asarray(x, copy=False))
        except (TypeError, ValueError):
            array = np.asarray(x)
        if array.dtype.kind in "OU":
            raise TypeError(f"x is a {type(x).__name__} that holds no array of numbers of up to 64 bits")
        return of_numpy(array, copied_because=f"a {type(x).__name__} has no memory to share")

    def view(self, buffer: Buffer) -> Any:
        array = buffer.in_numpy()
        return array if buffer.element.is_numpys else array.view(dtype_of(buffer.element))

    def own(self, x: Any, device: Any, copy: bool | None) -> Any | None:
        if type(x) is not np.ndarray or device is not None:
            return None
        return x.copy() if copy else x

    def obstacle(self, buffer: Buffer) -> str | None:
        return None


NUMPY = _NumPy()
