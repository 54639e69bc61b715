"""CuPy arrays."""

import math
from typing import Any

import cupy
import numpy as np
from numpy.typing import NDArray

from .._core.arrays import Array, DType
from .library import Library


def _is_aligned(x: Array) -> bool:
    """If not, CuPy's own kernels would fault on it, and it can be moved only as bytes."""
    return math.gcd(x.data.ptr, *x.strides) % x.itemsize == 0


def _as_bytes(x: Array) -> Array:
    return cupy.ndarray((*x.shape, x.itemsize), np.uint8, x.data, (*x.strides, 1))


class _CuPy(Library):
    """CuPy works on the current GPU, so each method first switches to the array's own."""

    name = "CuPy"
    backend = "cuda"
    namespace_module = "array_api_compat.cupy"

    def fft(self, name: str, x: Array, *, spare: bool = False, **options: Any) -> Array:
        from . import cufft

        # cuFFT refuses a real array that starts between two complex numbers, and CuPy does not check.
        if x.dtype.kind == "f" and x.data.ptr % (2 * x.itemsize):
            x = self.copy(x)
        transform = cufft.described(name, x, **options)
        if transform is None:
            return super().fft(name, x, **options)
        with x.device:
            return cufft.execute(transform, x, spare)

    def accept(self, x: Any, name: str) -> Array:
        if _is_aligned(x):
            return x
        with x.device:
            return _as_bytes(x).copy().view(x.dtype).reshape(x.shape)

    def store(self, target: Array, values: Array) -> None:
        with target.device:
            if _is_aligned(target):
                target[...] = values
            else:
                _as_bytes(target)[...] = _as_bytes(values)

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
