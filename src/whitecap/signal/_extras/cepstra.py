"""Cepstra: the inverse transform of a spectrum's logarithm."""

from typing import Any

import numpy as np

from ..._core.arrays import Array, checked_axis, filtered_dtype
from ..._core.cepstrum import Bins
from ..._interop import accepted, beside, library_of
from ..._ops.any_library import moved
from ..._ops.log_spectrum import exp_spectrum, log_magnitude, log_spectrum
from ..._ops.transforms import spectrum_dtype, transformed
from .._fourier.arguments import FLOAT64
from .._numbers import positive_count
from .._waveforms.sampling import unwrapped


def real_cepstrum(x: Any, n: int | None = None, axis: int = -1) -> Array:
    """The real part of `ifft(log(abs(fft(x, n))))` along an axis, in the precision of x.

    A bin that is exactly zero has no logarithm, and leaves its line without finite values.
    """
    spectrum, bins, axis = _spectrum(x, "x", n, axis)
    return _real_inverse(log_magnitude(spectrum, bins), bins, axis)


def complex_cepstrum(x: Any, n: int | None = None, axis: int = -1) -> tuple[Array, Array]:
    """The cepstrum that keeps the spectrum's unwrapped phase, and the whole samples of delay taken out of it.

    Returns
    -------
    ceps : array
        Real, in the precision of x, with `n` samples along `axis`.
    ndelay : int64 array
        One for each line, so shaped like x without `axis`. A delay of d samples gives -d.
    """
    spectrum, bins, axis = _spectrum(x, "x", n, axis)
    logarithm, ndelay = log_spectrum(spectrum, bins)
    return _real_inverse(logarithm, bins, axis), unwrapped(ndelay)


def inverse_complex_cepstrum(ceps: Any, ndelay: Any, axis: int = -1) -> Array:
    """The real signal that `complex_cepstrum` turns into `ceps` and `ndelay`.

    A real cepstrum cannot hold the sign of the signal's mean, which therefore comes back positive.
    """
    ceps, (ndelay, delay_dtype) = accepted(ceps, "ceps")[0], accepted(ndelay, "ndelay")
    if delay_dtype.kind == "c":
        raise TypeError(f"ndelay counts samples, but its dtype is {delay_dtype}")
    lines = list(ceps.shape)
    del lines[checked_axis(axis, ceps.ndim)]
    sides = zip(reversed(ndelay.shape), reversed(lines), strict=False)
    if ndelay.ndim > len(lines) or any(given not in (wanted, 1) for given, wanted in sides):
        raise ValueError(
            f"ndelay has the shape {tuple(ndelay.shape)}, but ceps needs one for each line: {tuple(lines)}"
        )
    delays = beside(ndelay, ceps, FLOAT64)
    logarithm, bins, axis = _spectrum(ceps, "ceps", None, axis)
    if list(delays.shape) != lines:
        delays = library_of(delays).xp.broadcast_to(delays, tuple(lines))
    return _real_inverse(exp_spectrum(logarithm, delays, bins), bins, axis)


def _spectrum(x: Any, name: str, n: Any, axis: int) -> tuple[Array, Bins, int]:
    """Along the last axis, and only half of it for a real signal."""
    x, dtype = accepted(x, name)
    filtered_dtype(dtype)  # refuses long double
    axis = checked_axis(axis, x.ndim)
    if x.shape[axis] == 0:
        raise ValueError(f"{name} has no samples along axis {axis}")
    size = x.shape[axis] if n is None else positive_count(n, "n")
    bins = Bins(size, dtype.kind != "c", spectrum_dtype(np.dtype(dtype.char)))
    return transformed("rfft" if bins.is_half else "fft", moved(x, axis, x.ndim - 1), n=size), bins, axis


def _real_inverse(spectrum: Array, bins: Bins, axis: int) -> Array:
    """Of a fresh spectrum that is already divided by its size."""
    y = transformed("irfft" if bins.is_half else "ifft", spectrum, spare=True, n=bins.size, norm="forward")
    if not bins.is_half:
        y = library_of(y).copy(y.real)
    return moved(y, y.ndim - 1, axis)
