"""NumPy arrays, and anything on the host that NumPy can read."""

import sys
from typing import Any

import numpy as np

from .._core.arrays import Array
from .._core.detour import detour
from .._core.settings import cpu_threads
from .library import Library

_LEAST_THREADED_FFT = 2**15


def refuse_masked(x: Any, name: str) -> None:
    masked = sys.modules.get("numpy.ma")
    if masked and isinstance(x, masked.MaskedArray):
        raise TypeError(f"{name} is a masked array, and its mask would be lost; pass {name}.filled() instead")


class _NumPy(Library):
    name = "NumPy"
    backend = "cpu"
    namespace_module = "numpy"

    def fft(self, name: str, x: Array, *, spare: bool = False, **options: Any) -> Array:
        if x.size and x.dtype.char in "fdFD" and (elsewhere := detour.get()):
            return elsewhere.fft(name, x, options)
        import scipy.fft

        workers = cpu_threads() if x.size >= _LEAST_THREADED_FFT else 1
        return getattr(scipy.fft, name)(x, overwrite_x=spare, workers=workers, **options)

    def is_writable(self, x: Array) -> bool:
        return x.flags.writeable

    def accept(self, x: Any, name: str) -> Array:
        if type(x) is np.ndarray:
            return x
        refuse_masked(x, name)
        if hasattr(x, "__cuda_array_interface__") and not isinstance(x, np.ndarray):
            raise TypeError(f"{name} is a {type(x).__name__} in GPU memory; convert it to a CuPy array first")
        return np.asarray(x)


NUMPY = _NumPy()
