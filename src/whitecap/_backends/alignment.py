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


def aligned_for_cufft(x: Array) -> Array:
    """cuFFT also refuses a real array that starts between two complex numbers, and CuPy does not check."""
    library = library_of(x)
    is_between = library.backend == "cuda" and x.dtype.kind == "f" and runtime.address(x) % (2 * x.itemsize)
    return library.copy(x) if is_between else x
