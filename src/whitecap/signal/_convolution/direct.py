"""Convolution as sums of products."""

import functools

import numpy as np

from ..._core.arrays import Array, DType, Shape, operand_dtype, resized
from ..._core.boundary import Boundary
from ..._core.stencil import Stencil
from ..._interop import library_of
from ..._ops.any_library import dtype_of
from ..._ops.correlate import correlate
from .._spectra.operands import adopted
from .pair import Pair, Window, conjugated, count_of, mirrored

# Converting so few samples first costs less than compiling a kernel that reads their dtype.
_FEW_SAMPLES = 2**14


def convolve_directly(
    pair: Pair, window: Window, correlates: bool, boundary: Boundary = Boundary.CONSTANT, fill: complex = 0
) -> Array:
    """`first` with `second`, or with its mirror image if it `correlates`. The boundary extends `first`."""
    library, x, taps = library_of(pair.like), pair.first, pair.second
    flipped = not correlates
    if boundary is Boundary.CONSTANT and fill == 0 and count_of(taps) > count_of(x):
        x, taps, flipped = mirrored(taps) if correlates else taps, x, True
    elif correlates:
        taps = conjugated(taps)

    dtype = _summed_dtype(pair.dtype)
    taps = library_of(taps).astype(taps, operand_dtype(dtype_of(taps), dtype))
    if isinstance(fill, complex) and fill.imag:
        x = adopted(x, pair.like, dtype)
    elif count_of(x) <= _FEW_SAMPLES or library_of(x) is not library:
        x = adopted(x, pair.like, operand_dtype(dtype_of(x), dtype))
    sums = correlate(
        x, taps, Stencil(_origin(window, taps.shape), window.outputs, dtype, flipped, boundary, fill)
    )
    return sums if dtype is pair.dtype else library.astype(sums, pair.dtype)


@functools.lru_cache(maxsize=512)
def _origin(window: Window, tap_shape: Shape) -> Shape:
    return tuple(start - count + 1 for start, count in zip(window.start, tap_shape, strict=True))


def convolve_along(
    x: Array, taps: Array, axis: int, dtype: DType, boundary: Boundary = Boundary.CONSTANT, fill: float = 0
) -> Array:
    """Filter x with 1-D taps in the result's precision, centred as in `scipy.ndimage`."""
    shape = resized((1,) * x.ndim, axis, taps.shape[0])
    origin = tuple(-((length - 1) // 2) for length in shape)
    return correlate(x, taps.reshape(shape), Stencil(origin, tuple(x.shape), dtype, True, boundary, fill))


def _summed_dtype(dtype: DType) -> DType:
    """A sum of booleans in floating point is nonzero exactly if one of them is."""
    return np.dtype(np.float32) if dtype.char in "?e" else dtype
