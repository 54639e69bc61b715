"""The continuous wavelet transform."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Array, filtered_dtype, operand_dtype
from ..._core.memo import ArrayMemo, contents
from ..._interop import library_of
from ..._interop.host import host_array
from ..._ops.chunkwise import broadcast
from .._spectra import fftconvolve
from .arguments import accepted_vector
from .wavelets import morlet2, ricker

Wavelet = Callable[..., Any]

_FLOAT64 = np.dtype(np.float64)
_WAVELET_WIDTHS = 10  # a wavelet's length
_banks = ArrayMemo()


def cwt(data: Any, wavelet: Wavelet, widths: Any) -> Array:
    """A 1-D signal correlated with a wavelet at each of several widths, one a row.

    `wavelet(length, width)`, such as `ricker` or `morlet2`, is asked for ten widths' worth of samples, or as
    many as the signal has if that is less. Widths may be fractions. The result is complex128 if the signal or
    the wavelet is complex, and otherwise float64.
    """
    x, x_dtype = accepted_vector(data, "data")
    library, widths, length = library_of(x), _checked_widths(widths), x.shape[0]
    if not callable(wavelet):
        raise TypeError(f"wavelet must be a function of a length and a width, not {wavelet!r}")
    if length == 0 or len(widths) == 0:
        dtype = filtered_dtype(x_dtype, host_array(wavelet(1, 1), "the wavelet").dtype, _FLOAT64)
        return library.adopt(np.empty((len(widths), length), dtype), x)
    # The public names wrap ours. Another function may not give the same samples twice.
    if getattr(wavelet, "__wrapped__", None) in (ricker, morlet2):
        bank = _banks.get((wavelet, contents(widths), length), lambda: _bank(wavelet, widths, length))
    else:
        bank = _bank(wavelet, widths, length)
    with library.working_on(x):
        x = library.astype(x, operand_dtype(x_dtype, filtered_dtype(x_dtype, bank.dtype)))
        return fftconvolve(broadcast(x, (len(widths), length)), bank, "same", axes=1)


def taps_of(wavelet: Wavelet, width: Any, length: int) -> NDArray[Any]:
    """The filter that gives this width's row of the transform."""
    width = width.item()
    samples = host_array(wavelet(min(_WAVELET_WIDTHS * width, length), width), "the wavelet")
    if samples.ndim != 1 or samples.size == 0:
        raise ValueError(
            f"the wavelet of width {width} must be a 1-D array with samples, but its shape is {samples.shape}"
        )
    return np.conj(samples[::-1], dtype=filtered_dtype(samples.dtype, _FLOAT64))


def _checked_widths(widths: Any) -> NDArray[Any]:
    widths = np.atleast_1d(host_array(widths, "widths"))
    if widths.ndim != 1 or widths.dtype.kind not in "iuf":
        raise ValueError(
            f"widths must be a list of real numbers, but is {widths.dtype} of shape {widths.shape}"
        )
    if len(wrong := widths[~(np.isfinite(widths) & (widths > 0))]):
        raise ValueError(f"widths must be positive and finite, but one is {wrong[0]}")
    return widths


def _bank(wavelet: Wavelet, widths: NDArray[Any], length: int) -> NDArray[Any]:
    """Every row's taps about a common middle, so that one call fills the result, sooner than sums would."""
    rows = [taps_of(wavelet, width, length) for width in widths]
    longest = max(map(len, rows))
    bank = np.zeros((len(rows), longest), np.result_type(*{taps.dtype for taps in rows}))
    for padded, taps in zip(bank, rows, strict=True):
        padded[(longest - 1) // 2 - (len(taps) - 1) // 2 :][: len(taps)] = taps
    return bank
