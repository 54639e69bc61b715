"""Median filters and peaks."""

from typing import Any

import numpy as np
from array_api_compat import array_namespace

from ..row import ELEMENTS, Maker, Row, gaussian, odd


def _share(dtype: str, divisor: int) -> Maker:
    return lambda device: gaussian((ELEMENTS[device] // divisor,), dtype)


def _median(make: Maker, window: int) -> dict[str, Any]:
    return {"call": lambda signal, x: signal.medfilt(x, window), "inputs": (make,)}


def _peaks(make: Maker, **conditions: Any) -> dict[str, Any]:
    return {"call": lambda signal, x: signal.find_peaks(x, **conditions), "inputs": (make,)}


def _flat_maxima(signal: Any, x: Any) -> Any:
    """CuPy knows only its own comparisons."""
    return signal.argrelextrema(x, array_namespace(x).greater_equal, order=5)


def _at_peaks(function: Any, signal: Any, x: Any) -> Any:
    return function(x, signal.argrelmax(x)[0], wlen=201)


_medfilt = Row("medfilt", targets={"cuda": 10, "cpu": 1.8}, **_median(_share("f4", 8), 101))
_find_peaks = Row(
    "find_peaks", targets={"cuda": 4, "cpu": 2}, **_peaks(_share("f8", 4), height=2, prominence=3, wlen=201)
)

HEADLINE = [_medfilt, _find_peaks]
FAMILIES = [
    _medfilt.variant("31, odd length", **_median(odd(_share("f4", 8)), 31)),
    _medfilt.variant("75, float64", **_median(_share("f8", 8), 75)),
    _medfilt.variant("501, int16", **_median(_share("i2", 8), 501)),
    _find_peaks.variant(
        "float32, odd length", **_peaks(odd(_share("f4", 4)), height=1.5, prominence=2, wlen=101)
    ),
    _find_peaks.variant("no window", **_peaks(_share("f8", 4), height=2, prominence=3)),
    _find_peaks.variant("width", **_peaks(_share("f8", 4), height=2, prominence=3, width=1, wlen=501)),
]
NAMESAKES = {
    "medfilt": lambda signal, data: signal.medfilt(data("f4", -1), 9),
    "medfilt2d": lambda signal, data: signal.medfilt2d(data("f4", -1, 1024), 5),
    "order_filter": lambda signal, data: signal.order_filter(
        data("f4", -1, 1024), data.fixed(gaussian((5, 5), "f4", seed=1) > -0.5), 3
    ),
    "find_peaks": lambda signal, data: signal.find_peaks(data("f8", -1), height=1),
    "peak_prominences": lambda signal, data: _at_peaks(signal.peak_prominences, signal, data("f8", -1)),
    "peak_widths": lambda signal, data: _at_peaks(signal.peak_widths, signal, data("f8", -1)),
    "argrelextrema": lambda signal, data: _flat_maxima(signal, data("f4", -1)),
    "argrelmax": lambda signal, data: signal.argrelmax(data("f4", -1)),
    "argrelmin": lambda signal, data: signal.argrelmin(data("f4", -1, 1024)),
    # SciPy's time grows with the square of the length.
    "find_peaks_cwt": lambda signal, data: signal.find_peaks_cwt(data("f8", 8192), np.arange(1, 9)),
}
