"""CuPy's own kernels fault on a misaligned array, so array code must not be given one."""

from .._core.arrays import Array
from .._interop import library_of
from .cuda import runtime


def aligned(x: Array) -> Array:
    """x, or a copy if it is on a GPU and its elements are misaligned."""
    if library_of(x).backend != "cuda" or runtime.is_aligned(x):
        return x
    with runtime.device_of(x):
        return runtime.compact(x)
