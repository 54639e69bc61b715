"""CuPy arrays."""

from typing import Any

import cupy
import numpy as np
from numpy.typing import NDArray

from .._core.arrays import Array, DType
from .library import Library


class _CuPy(Library):
    """CuPy works on the current GPU, so each method first switches to the array's own."""

    name = "CuPy"
    backend = "cuda"
    namespace_module = "array_api_compat.cupy"

    def gpu(self, x: Array) -> int:
        return x.data.device_id

    def working_on(self, x: Array) -> Any:
        return x.device

    def to_numpy(self, x: Array) -> NDArray[Any]:
        return x.get()

    def adopt(self, small: Array, like: Array) -> Array:
        if isinstance(small, cupy.ndarray):
            return small
        with like.device:
            if isinstance(small, np.ndarray):
                return cupy.asarray(small)
            return cupy.from_dlpack(small.detach().resolve_conj().resolve_neg())

    def astype(self, x: Array, dtype: DType) -> Array:
        if x.dtype == dtype:
            return x
        with x.device:
            return x.astype(dtype)

    def copy(self, x: Array) -> Array:
        with x.device:
            return x.copy()

    def statistic(self, name: str, x: Array, axis: int) -> Array:
        with x.device:
            if name != "mean" and x.dtype.kind == "c":
                return self._statistic_by_sorting(name, x, axis)
            return super().statistic(name, x, axis)


CUPY = _CuPy()
