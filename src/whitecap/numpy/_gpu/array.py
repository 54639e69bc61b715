"""The class of the arrays. `methods` gives it NumPy's methods, which need the rest of this package."""

import operator
from collections.abc import Iterator
from typing import Any

import cupy
import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..._core.arrays import Array


class GpuArray(cupy.ndarray):
    """A CuPy array that mixes with host arrays, and gives a copy to any library that asks for NumPy's."""

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("the array is on the GPU, so NumPy cannot have it without a copy")
        return np.asarray(self.get(order="A"), dtype)

    def get(self, *args: Any, **kwargs: Any) -> NDArray[Any]:
        return plain(self).get(*args, **kwargs)

    def view(self, dtype: Any = None, type: Any = None) -> Array:
        if _is_array_class(dtype):
            dtype, type = None, dtype
        if type is None or issubclass(type, np.ndarray):
            type = GpuArray
        return cupy.ndarray.view(plain(self).view(dtype), type=type)

    def __iter__(self) -> Iterator[Any]:
        if self.ndim == 1:  # one copy, and not before the first item is wanted
            return (item for x in [self] for item in x.get())
        return (self[row] for row in range(len(self)))

    def __contains__(self, value: Any) -> bool:
        return bool(np.any(self == value))

    def __index__(self) -> int:
        if self.ndim:
            raise TypeError(f"an index must be one integer, but the array has the shape {self.shape}")
        return operator.index(self.get())

    def __reduce__(self) -> Any:
        """As a NumPy array, which a machine with no GPU and a forked worker can load too."""
        return np.asarray, (np.asarray(self),)

    def __deepcopy__(self, memo: Any) -> Array:
        return self.copy("K")

    def __copy__(self) -> Array:
        return self.copy("K")


def plain(x: Array) -> Array:
    """A view for CuPy's own code, which counts on CuPy's own methods."""
    return cupy.ndarray.view(x, type=cupy.ndarray) if isinstance(x, GpuArray) else x


def _is_array_class(value: Any) -> bool:
    return isinstance(value, type) and issubclass(value, np.ndarray | cupy.ndarray)
