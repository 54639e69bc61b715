"""Splitting a band into evenly spaced channels."""

from typing import Any

from .._core.arrays import Array, filtered_dtype, operand_dtype
from .._core.channels import Channels
from .._core.segments import complex_dtype
from .._interop import accepted, beside, library_of
from .._ops.channelize import channelize
from ._resampling_filter import checked_rate, checked_taps

__all__ = ["channelize_poly"]


def channelize_poly(x: Any, h: Any, n_chans: int) -> Array:
    """Split a signal into `n_chans` channels, each moved to zero frequency, filtered and decimated.

    With M channels, `y[..., k, n] = sum(h[m] * x[..., n * M + M - 1 - m] * exp(2j * pi * k * m / M))` over
    every tap m. Channel k is centred on k / M cycles a sample, in the order of `fftfreq`.

    Parameters
    ----------
    x : NumPy, CuPy, torch or Dask array, or a list
        The signal, with time along its last axis. Samples after the last whole group of M are not used.
    h : 1-D list or array
        A low-pass filter of any length at the rate of `x`, such as `firwin(16 * M, 1 / M)`.
    n_chans : int
        The number of channels, which is also the factor by which the rate falls.

    Returns
    -------
    array
        Shaped `(..., n_chans, x.shape[-1] // n_chans)`, with the channels of one instant side by side in
        memory. Its dtype is the common type of `x`, `h` and complex64.
    """
    h, width = checked_taps(h, "h")[0], checked_rate(n_chans, "n_chans")
    x, _ = accepted(x, "x")
    if x.ndim == 0:
        raise ValueError("x is a single number, but a channelizer needs an axis of time")
    return channels_of(x, h, width)


def channels_of(x: Array, taps: Array, width: int, history: Array | None = None, waiting: int = 0) -> Array:
    """For checked arguments. The last `waiting` samples of the history begin the first group."""
    tap_dtype = library_of(taps).dtype(taps)
    dtype = complex_dtype(filtered_dtype(tap_dtype, library_of(x).dtype(x)))
    params = Channels(width, -waiting, (waiting + x.shape[-1]) // width, taps.shape[0], dtype)
    return channelize(x, beside(taps, x, operand_dtype(tap_dtype, dtype)), params, history)
