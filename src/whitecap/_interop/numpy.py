"""NumPy arrays, and anything on the host that NumPy can read."""

import sys
from typing import Any

import numpy as np

from .._core.arrays import Array
from .._core.settings import cpu_threads
from .library import Library

_LEAST_THREADED_FFT = 2**15


class _NumPy(Library):
    name = "NumPy"
    backend = "cpu"
    namespace_module = "numpy"

    def fft(self, name: str, x: Array, *, spare: bool = False, **options: Any) -> Array:
        import scipy.fft

        workers = cpu_threads() if x.size >= _LEAST_THREADED_FFT else 1
        return getattr(scipy.fft, name)(x, overwrite_x=spare, workers=workers, **options)

    def is_writable(self, x: Array) -> bool:
        return x.flags.writeable

    def accept(self, x: Any, name: str) -> Array:
        if type(x) is np.ndarray:
            return x
        masked = sys.modules.get("numpy.ma")
        if masked and masked.is_masked(x):
            raise TypeError(
                f"{name} has masked samples, which a filter cannot skip; fill them with .filled()"
            )
        if hasattr(x, "__cuda_array_interface__"):
            raise TypeError(f"{name} is a {type(x).__name__} in GPU memory; view it with cupy.asarray first")
        return np.asarray(x)


NUMPY = _NumPy()
