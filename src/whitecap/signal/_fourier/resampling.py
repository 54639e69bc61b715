"""Resampling by cutting or padding the spectrum."""

import functools
from typing import Any

import numpy as np

from ..._core.arrays import Array, DType, checked_axis, operand_dtype, real_dtype
from ..._core.memo import ArrayMemo
from ..._core.rebinning import Rebinning, Run, half_spectrum, rebinning
from ..._interop import accepted, beside, library_of
from ..._interop.resident import resident
from ..._ops.any_library import moved, ramp
from ..._ops.rebin import rebin
from ..._ops.transforms import spectrum_dtype, transformed
from .._design import scipy_design
from .._named_windows import named_window, window_key
from .._numbers import positive_count
from .._spectra.operands import has_no_kernel
from .arguments import FLOAT64

_weights = ArrayMemo()


def resample(x: Any, num: int, t: Any = None, axis: int = 0, window: Any = None, domain: str = "time") -> Any:
    """Resample a periodic signal to `num` samples along an axis, through its spectrum.

    `window` weights the spectrum. It is a name for `get_window`, an array in the FFT's order, or a function
    of the NumPy array `fftfreq(n)`. With `domain="freq"`, x is already a full spectrum. Given the evenly
    spaced times `t` of the samples, the result is the pair of the new samples and their times.
    """
    if domain not in ("time", "freq"):
        raise ValueError(f"domain is {domain!r}, but the choices are 'time' and 'freq'")
    if has_no_kernel(x):
        return scipy_design().resample(x, num, t, axis, window, domain)
    x, x_dtype = accepted(x, "x")
    num = positive_count(num, "num")
    axis, last = 0 if x.ndim == 1 else checked_axis(axis, x.ndim), x.ndim - 1
    length = x.shape[axis]
    if length == 0:
        raise ValueError(f"x has no samples along axis {axis}")
    onesided = domain == "time" and x_dtype.kind != "c"
    weights, dtype = _spectral_weights(window, length, onesided, x, spectrum_dtype(x_dtype))

    spectrum = moved(x, axis, last)
    if domain == "time":
        spectrum = transformed("rfft" if onesided else "fft", spectrum)
    resized = rebin(spectrum, _resizing(length, num, onesided, dtype), weights)
    del spectrum
    y = transformed("irfft" if onesided else "ifft", resized, n=num, norm="forward", spare=True)
    y = moved(y, last, axis)
    return y if t is None else (y, _new_times(t, length, num))


def resizing_runs(old: int, new: int, onesided: bool) -> list[Run]:
    """From the spectrum of `old` samples to that of `new`, for an inverse transform that does not scale.

    The shorter length, if even, has one Nyquist bin for the longer one's two: they share it, or add up to it.
    """
    shorter, gain = min(old, new), 1 / old
    paired, half = (shorter - 1) // 2, shorter // 2
    runs = [Run(0, 0, paired + 1, gain)]
    if not onesided:
        runs.append(Run(new - paired, old - paired, paired, gain))
    if shorter % 2 == 0:
        share = 0.5 if new > old else 2 if new < old and onesided else 1
        runs.append(Run(half, half, 1, gain * share))
        if new != old and not onesided:
            runs.append(Run(new - half, old - half, 1, gain * share))
    return runs


@functools.lru_cache(maxsize=256)
def _resizing(old: int, new: int, onesided: bool, dtype: DType) -> Rebinning:
    return (half_spectrum if onesided else rebinning)(resizing_runs(old, new, onesided), new, dtype)


def _spectral_weights(
    window: Any, length: int, onesided: bool, x: Array, dtype: DType
) -> tuple[Array | None, DType]:
    """The weight of each bin, and the spectrum's dtype, which a wider window raises only if two-sided."""
    if window is None:
        return None, dtype
    if callable(window):
        window = window(np.fft.fftfreq(length))
        window = np.broadcast_to(window, length) if np.isscalar(window) else window
    elif not hasattr(window, "shape") or isinstance(window, np.generic):
        dtype = dtype if onesided else spectrum_dtype(FLOAT64)

        def design() -> Array:
            weights = np.fft.fftshift(named_window(window, length))
            return (_folded(weights) if onesided else weights).astype(real_dtype(dtype))

        return resident(_weights, (window_key(window), length, onesided, dtype), x, design), dtype
    window, window_dtype = accepted(window, "window")
    if tuple(window.shape) != (length,):
        raise ValueError(f"window needs a value for each of {length} bins, but its shape is {window.shape}")
    dtype = dtype if onesided else np.promote_types(dtype, window_dtype)
    weights = beside(window, x, operand_dtype(window_dtype, dtype))
    return _folded(weights) if onesided else weights, dtype


def _folded(weights: Array) -> Array:
    """A real signal's bin stands for two frequencies, and takes the mean of their weights."""
    length, dtype = weights.shape[0], library_of(weights).dtype(weights)
    half = length // 2
    runs = Run(0, 0, 1), Run(1, 1, half, 0.5), Run(1, length - 1, half, 0.5, -1)
    return rebin(weights, rebinning(runs, half + 1, dtype))


def _new_times(t: Any, length: int, num: int) -> Array:
    t, dtype = accepted(t, "t")
    library = library_of(t)
    if t.ndim == 0 or t.shape[0] < 2:
        raise IndexError(f"t needs two times to show their spacing, but its shape is {tuple(t.shape)}")
    with library.working_on(t):
        first, second = (library.astype(t[i : i + 1], np.promote_types(dtype, FLOAT64)) for i in range(2))
        return first + (second - first) * (length / num) * ramp(num, t)
