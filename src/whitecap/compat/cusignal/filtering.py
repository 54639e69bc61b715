"""Filtering and resampling."""

import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ... import signal
from ..._core.arrays import checked_axis
from ..._core.memo import ArrayMemo, frozen
from ..._interop.host import host_array
from ...signal._named_windows import window_key
from ...signal._recursive.decimation import decimate_by_taps, designed
from ...signal._resampling_filter import checked_rate, checked_taps, is_taps, low_pass, lowest_terms
from ._placement import placed, placing, placing_result

__all__ = [
    "channelize_poly",
    "decimate",
    "detrend",
    "filtfilt",
    "firfilter",
    "firfilter2",
    "firfilter_zi",
    "freq_shift",
    "hilbert",
    "hilbert2",
    "lfilter",
    "lfilter_zi",
    "resample",
    "resample_poly",
    "sosfilt",
    "upfirdn",
    "wiener",
]

_designs = ArrayMemo()

detrend = placing(signal.detrend, "data")
firfilter = placing(signal.firfilter, "x")
firfilter2 = placing(signal.firfilter2, "x")
firfilter_zi = placing(signal.firfilter_zi, "b")
freq_shift = placing(signal.freq_shift, "x")
hilbert = placing(signal.hilbert, "x")
hilbert2 = placing(signal.hilbert2, "x", lacks=("axes",))
lfilter_zi = placing_result(signal.lfilter_zi)
resample = placing(signal.resample, "x", "t")
sosfilt = placing(signal.sosfilt, "x")
upfirdn = placing(signal.upfirdn, "x", lacks=("mode", "cval"))
wiener = placing(signal.wiener, "im")


def lfilter(b: Any, a: Any, x: Any, axis: int = -1, zi: Any = None) -> Any:
    """`whitecap.signal.lfilter`, except that a lone number for `a` does not widen the result's dtype."""
    return signal.lfilter(*_polynomials(b, a), placed(x), axis, zi)


def filtfilt(
    b: Any,
    a: Any,
    x: Any,
    axis: int = -1,
    padtype: str | None = "odd",
    padlen: int | None = None,
    method: str = "pad",
    irlen: int | None = None,
) -> Any:
    """`whitecap.signal.filtfilt`, with the dtype of `lfilter` here."""
    return signal.filtfilt(*_polynomials(b, a), placed(x), axis, padtype, padlen, method, irlen)


def _polynomials(b: Any, a: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    b, a = host_array(b), host_array(a)
    is_gain = a.size == 1 and b.dtype.kind in "fc"
    return b, a.astype(np.result_type(b.dtype, a.item())) if is_gain else a


def channelize_poly(x: Any, h: Any, n_chans: int) -> Any:
    """`whitecap.signal.channelize_poly`, without the taps after the last whole group of `n_chans`."""
    h, width = checked_taps(placed(h), "h")[0], checked_rate(n_chans, "n_chans")
    return signal.channelize_poly(placed(x), h[: len(h) - len(h) % width or None], width)


def resample_poly(
    x: Any, up: int, down: int, axis: int = 0, window: Any = ("kaiser", 5.0), gpupath: bool = True
) -> Any:
    """`whitecap.signal.resample_poly`, but a designed filter is float64, and the result as precise.

    Filters are designed on the host and remembered, so `gpupath` changes nothing.
    """
    rate = max(lowest_terms(up, down))
    if rate > 1 and not is_taps(window):
        window = _designs.get((window_key(window), rate), lambda: frozen(low_pass(window, rate)))
    return signal.resample_poly(placed(x), up, down, axis, window)


def decimate(
    x: Any, q: int, n: Any = None, axis: int = -1, zero_phase: bool = True, gpupath: bool = True
) -> Any:
    """Keep every `q`-th sample behind an FIR filter: the taps `n`, or Hamming's of order `n` or `20 * q`.

    With `zero_phase`, the result is not delayed. `gpupath` and the dtype are as for `resample_poly`.
    """
    q = checked_rate(q, "q")
    if not (is_taps(n) and np.ndim(n)):
        n = designed("fir", q, None if n is None else operator.index(n), np.dtype(np.float64))
    x = placed(x)
    return decimate_by_taps(x, host_array(n), q, checked_axis(axis, x.ndim), zero_phase)
