"""Recursive filters. Their coefficients lie on the device, as CuPy requires."""

from typing import Any

import numpy as np
from scipy.signal import butter

from ..row import Maker, Row, noise, odd

# How far these filters' own rounding errors reach; the tests compare with long double instead.
_ROUNDINGS = 1e5
_LOW = butter(8, 0.1, output="sos")
_BAND = butter(4, [0.002, 0.08], "band", output="sos")
_HIGH = butter(4, 0.5, "high", fs=1000, output="sos")
_FOURTH = butter(4, 0.2)


def _fixed(coefficients: Any, dtype: str) -> Maker:
    return lambda device: np.asarray(coefficients, dtype)


def _sections(name: str, sos: Any, dtype: str, make: Maker, axis: int = -1) -> dict[str, Any]:
    return {
        "call": lambda signal, sos, x: getattr(signal, name)(sos, x, axis=axis),
        "inputs": (_fixed(sos, dtype), make),
        "roundings": 100 if sos is _LOW else _ROUNDINGS,
    }


def _polynomials(b: Any, a: Any, dtype: str, make: Maker) -> dict[str, Any]:
    return {
        "call": lambda signal, b, a, x: signal.lfilter(b, a, x),
        "inputs": (_fixed(b, dtype), _fixed(a, dtype), make),
    }


_one = Row("sosfilt_one", targets={"cuda": 50, "cpu": 3}, **_sections("sosfilt", _LOW, "f4", noise("f4", -1)))
_many = Row(
    "sosfiltfilt_many",
    targets={"cuda": 20, "cpu": 4},
    **_sections("sosfiltfilt", _BAND, "f8", noise("f8", 256, -1)),
)
_pole = Row(
    "lfilter_onepole",
    targets={"cuda": 40, "cpu": 3},
    **_polynomials([0.05], [1, -0.95], "f4", noise("f4", -1)),
)
_small = Row(
    "small_sosfilt", targets={"cuda": 3, "cpu": 1.5}, **_sections("sosfilt", _LOW, "f4", noise("f4", 4096))
)

HEADLINE = [_one, _many, _pole, _small]
FAMILIES = [
    _one.variant("0.5 Hz high-pass, odd length", **_sections("sosfilt", _HIGH, "f4", odd(noise("f4", -1)))),
    _one.variant("complex64", **_sections("sosfilt", _LOW, "f4", noise("c8", -1))),
    _one.variant("rows of 500", **_sections("sosfilt", _LOW, "f4", noise("f4", -1, 500))),
    _many.variant("first axis", **_sections("sosfiltfilt", _BAND, "f8", noise("f8", -1, 256), axis=0)),
    _pole.variant("float64, odd length", **_polynomials([0.1], [1, -0.9], "f8", odd(noise("f8", -1)))),
]
NAMESAKES = {
    "lfilter": lambda signal, data: signal.lfilter(*map(data.fixed, _FOURTH), data("f8", -1)),
    "sosfilt": lambda signal, data: signal.sosfilt(data.fixed(_LOW), data("f8", -1)),
    "filtfilt": lambda signal, data: signal.filtfilt(*map(data.fixed, _FOURTH), data("f8", -1)),
    "sosfiltfilt": lambda signal, data: signal.sosfiltfilt(data.fixed(_LOW), data("f8", -1)),
    "decimate": lambda signal, data: signal.decimate(data("f8", -1), 4),
    "deconvolve": lambda signal, data: signal.deconvolve(data("f8", -1), data.fixed(np.array([2, 1, 0.5]))),
    "symiirorder1": lambda signal, data: signal.symiirorder1(data("f8", -1), 1.0, 0.5),
    "symiirorder2": lambda signal, data: signal.symiirorder2(data("f8", -1), 0.5, 0.8),
    "whittaker_henderson": lambda signal, data: signal.whittaker_henderson(data("f8", -1), lamb=100).x,
    "cspline1d": lambda signal, data: signal.cspline1d(data("f8", -1)),
    "qspline1d": lambda signal, data: signal.qspline1d(data("f8", -1)),
    "cspline2d": lambda signal, data: signal.cspline2d(data("f8", -1, 1000)),
    "qspline2d": lambda signal, data: signal.qspline2d(data("f8", -1, 1000)),
    "spline_filter": lambda signal, data: signal.spline_filter(data("f8", -1, 1000)),
    "cspline1d_eval": lambda signal, data: signal.cspline1d_eval(data("f8", 100), data("f8", -1), 0.05),
    "qspline1d_eval": lambda signal, data: signal.qspline1d_eval(data("f8", 100), data("f8", -1), 0.05),
}
