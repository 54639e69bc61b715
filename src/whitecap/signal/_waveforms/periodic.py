"""Waves with a period of two pi."""

import functools
from typing import Any

import numpy as np

from ..._core.arrays import Array, DType
from ..._core.waveforms import Law, Waveform
from ..._interop import accepted, library_of
from .sampling import at_least, sampled

_FLOAT64 = np.dtype(np.float64)


def sawtooth(t: Any, width: Any = 1) -> Array:
    """Rises from -1 to 1 over the share `width` of each period of two pi, and falls back over the rest.

    `width` may be an array that broadcasts with t. Where it lies outside 0 to 1, the result is NaN.
    """
    return _periodic(Law.SAWTOOTH, t, width, "width")


def square(t: Any, duty: Any = 0.5) -> Array:
    """1 for the share `duty` of each period of two pi, and -1 for the rest.

    `duty` may be an array that broadcasts with t. Where it lies outside 0 to 1, the result is NaN.
    """
    return _periodic(Law.SQUARE, t, duty, "duty")


def _periodic(law: Law, t: Any, share: Any, name: str) -> Array:
    is_number = type(t) in (int, float)
    t, t_dtype = accepted(t, "t")
    share, share_dtype = (float(share), None) if type(share) in (int, float) else accepted(share, name)
    params, dtype = _plan(
        law, *(each for each in (None if is_number else t_dtype, share_dtype) if each is not None)
    )
    result = sampled(t, share, params)
    return result if dtype is params.dtype else library_of(result).astype(result, dtype)


@functools.cache
def _plan(law: Law, *dtypes: DType) -> tuple[Waveform, DType]:
    """The result's dtype is the installed SciPy's: float64 up to 1.17, and since then that of the arrays."""
    import scipy

    if any(dtype.kind == "c" for dtype in dtypes):
        raise TypeError("a periodic wave needs real times and a real width, but one of them is complex")
    is_always_double = tuple(map(int, scipy.__version__.split(".")[:2])) < (1, 18)
    floats = [dtype for dtype in dtypes if dtype.kind == "f"]
    dtype = _FLOAT64 if is_always_double or not floats else np.result_type(*floats).newbyteorder("=")
    params = Waveform(law, (), at_least(dtype, "f4"))
    return params, params.dtype if dtype == params.dtype else dtype
