"""Downsampling behind an anti-aliasing filter."""

import functools
import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Array, DType, checked_axis, cut
from ..._interop import library_of
from .._design import scipy_design
from .._resampling import resample_poly, upfirdn
from .arguments import checked_signal
from .one_way import lfilter, sosfilt
from .two_way import filtfilt, sosfiltfilt


def decimate(
    x: Any, q: int, n: int | None = None, ftype: Any = "iir", axis: int = -1, zero_phase: bool = True
) -> Array:
    """Low-pass filter x and keep every `q`-th sample.

    `ftype` is "iir" (Chebyshev type I, of order `n` or 8), "fir" (a Hamming window, of order `n` or `20 * q`)
    or a `dlti` system. With `zero_phase`, the result is not delayed.
    """
    x, x_dtype = checked_signal(x)
    q, n = operator.index(q), None if n is None else operator.index(n)
    if q < 1:
        raise ValueError(f"q must be at least 1, not {q}")
    axis = checked_axis(axis, x.ndim)
    dtype = x_dtype if x_dtype.kind in "fc" and x_dtype.char != "e" else np.dtype(np.float64)
    precision = np.finfo(dtype).dtype  # the designs are real, even for a complex signal

    if isinstance(ftype, str) and ftype == "fir":
        return decimate_by_taps(x, designed("fir", q, n, precision), q, axis, zero_phase)
    if isinstance(ftype, str) and ftype == "iir":
        y = (sosfiltfilt if zero_phase else sosfilt)(designed("iir", q, n, precision), x, axis)
    elif isinstance(ftype, scipy_design().dlti):
        roots, ratio = ftype.to_zpk(), ftype.to_tf()
        if len(roots.poles) == 0:
            return decimate_by_taps(x, ratio.num / ratio.den, q, axis, zero_phase)
        if np.iscomplex(roots.poles).any() or np.iscomplex(roots.gain) or np.iscomplexobj(ratio.num):
            y = (filtfilt if zero_phase else lfilter)(ratio.num, ratio.den, x, axis)
        else:
            sos = scipy_design().zpk2sos(roots.zeros, roots.poles, roots.gain).astype(precision)
            y = (sosfiltfilt if zero_phase else sosfilt)(sos, x, axis)
    else:
        raise ValueError(f"ftype is {ftype!r}, but the choices are 'iir', 'fir' and a dlti system")
    return library_of(y).copy(y[(slice(None),) * axis + (slice(None, None, q),)])  # a view would pin all of y


def decimate_by_taps(x: Array, taps: NDArray[Any], q: int, axis: int, zero_phase: bool) -> Array:
    if zero_phase:
        return resample_poly(x, 1, q, axis, window=taps)
    return cut(upfirdn(taps, x, 1, q, axis), axis, 0, -(-x.shape[axis] // q))


@functools.lru_cache(maxsize=32)
def designed(ftype: str, q: int, n: int | None, precision: DType) -> NDArray[Any]:
    if ftype == "fir":
        return (
            scipy_design().firwin((20 * q if n is None else n) + 1, 1 / q, window="hamming").astype(precision)
        )
    return scipy_design().cheby1(8 if n is None else n, 0.05, 0.8 / q, output="sos").astype(precision)
