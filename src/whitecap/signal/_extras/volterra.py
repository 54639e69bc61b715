"""The second and third terms of a Volterra series."""

import functools
from typing import Any

import numpy as np

from ..._core.arrays import Array, DType, filtered_dtype, operand_dtype
from ..._core.volterra import MOST_LAGS, Volterra
from ..._interop import library_of
from ..._ops.frame import stretch
from ..._ops.volterra import volterra
from .._spectra.operands import accepted_pair, adopted


def convolve1d2o(in1: Any, in2: Any, mode: str = "valid", method: str = "direct") -> Array:
    """The sum of `in2[a, b] * in1[t - a] * in1[t - b]` over all lags, at each t where they fit within in1.

    The result has `len(in1) - max(in2.shape) + 1` samples of the inputs' common dtype. Nothing is conjugated,
    and integers wrap around on overflow. `mode` and `method` have no other choices.
    """
    return _term(2, in1, in2, mode, method)


def convolve1d3o(in1: Any, in2: Any, mode: str = "valid", method: str = "direct") -> Array:
    """As `convolve1d2o`, for the sum of `in2[a, b, c] * in1[t - a] * in1[t - b] * in1[t - c]`."""
    return _term(3, in1, in2, mode, method)


def _term(order: int, in1: Any, in2: Any, mode: str, method: str) -> Array:
    if mode != "valid" or method != "direct":
        raise NotImplementedError(f"only mode 'valid' and method 'direct' exist, not {mode!r} and {method!r}")
    x, kernel, like = accepted_pair(in1, in2, ("in1", "in2"))
    lags = _checked_lags(order, tuple(x.shape), tuple(kernel.shape))
    library, dtypes = library_of(like), (library_of(x).dtype(x), library_of(kernel).dtype(kernel))
    sample_dtype, tap_dtype, summed, dtype = _dtypes(*dtypes)
    with library.working_on(like):
        kernel = library_of(kernel).astype(kernel, tap_dtype)
        for axis, side in enumerate(kernel.shape):
            if side < lags:
                kernel = stretch(kernel, axis, 0, lags)
        sums = volterra(adopted(x, like, sample_dtype), kernel, Volterra(order, lags, summed))
        return library.astype(sums, dtype)


def _checked_lags(order: int, x_shape: tuple[int, ...], sides: tuple[int, ...]) -> int:
    if len(x_shape) != 1:
        raise ValueError(f"in1 must be a 1-D array, but its shape is {x_shape}")
    if len(sides) != order or 0 in sides:
        raise ValueError(f"in2 must be a {order}-D array that is not empty, but its shape is {sides}")
    if max(sides) > MOST_LAGS:
        raise ValueError(f"in2 has the shape {sides}, but no side may exceed {MOST_LAGS}")
    if max(sides) > x_shape[0]:
        raise ValueError(f"in1 has {x_shape[0]} samples, fewer than the {max(sides)} that in2 spans")
    return max(sides)


@functools.cache
def _dtypes(x: DType, kernel: DType) -> tuple[DType, DType, DType, DType]:
    """Of the samples, the taps, the sums and the result. Narrow integers are the low bits of wide ones."""
    dtype = np.promote_types(x, kernel)
    summed = np.dtype(np.int64) if dtype.kind in "biu" else filtered_dtype(dtype)
    return operand_dtype(x, summed), operand_dtype(kernel, summed), summed, dtype
