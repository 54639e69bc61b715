"""Wavelets of a given length."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..._core.arrays import Array
from ..._core.waveforms import Law, Waveform
from ..._interop import gpu
from ..._ops.waveform import prepared_waveform, waveform
from .._waveforms.sampling import constant

_FLOAT64 = np.dtype(np.float64)
_UNIT_HEIGHT = math.pi**-0.25  # of a Gaussian with unit energy


def ricker(points: float, a: float, *, device: Any = None) -> Array:
    """Ricker's wavelet, the "Mexican hat", which crosses zero `a` samples from its middle.

    The result is a NumPy array of float64, or a CuPy array if `device` is "cuda" or "cuda:N".
    """
    points, a = _length(points, "points"), _width(a, "a")
    height = 2 * _UNIT_HEIGHT / math.sqrt(3 * a)
    return _sampled(Law.RICKER, points, ((points - 1) / 2, 1 / a, height), device)


def morlet(M: int, w: float = 5.0, s: float = 1.0, complete: bool = True, *, device: Any = None) -> Array:
    """Morlet's wavelet of `w` radians a unit, at M times from `-2 * pi * s` to `2 * pi * s`.

    The `complete` one has a constant taken off its carrier, so that its mean is zero. `morlet2` is the form
    that suits `cwt`. The result is complex128, on `device` as for `ricker`.
    """
    points, w, reach = _length(M, "M"), constant(w, "w"), 2 * math.pi * constant(s, "s")
    centre = (points - 1) / 2 if points > 1 else 1.0  # a lone sample lies at the start, as in `linspace`
    offset = math.exp(-0.5 * w * w) if complete else 0.0
    return _sampled(Law.MORLET, points, (centre, reach / centre, _UNIT_HEIGHT, w, offset), device)


def morlet2(M: float, s: float, w: float = 5, *, device: Any = None) -> Array:
    """Morlet's wavelet with a Gaussian of `s` samples' deviation, on a carrier of `w / s` radians a sample.

    The result is complex128, on `device` as for `ricker`.
    """
    points, s = _length(M, "M"), _width(s, "s")
    constants = (points - 1) / 2, 1 / s, _UNIT_HEIGHT / math.sqrt(s), constant(w, "w"), 0.0
    return _sampled(Law.MORLET, points, constants, device)


def _length(value: Any, name: str) -> float:
    """A fraction, which `cwt` passes for a fractional width, counts as a sample but moves the middle less."""
    length = constant(value, name)
    if not 0 <= length < math.inf:
        raise ValueError(f"{name} is a number of samples, and cannot be {value}")
    return length


def _width(value: Any, name: str) -> float:
    width = constant(value, name)
    if not 0 < width < math.inf:
        raise ValueError(f"{name} is a width in samples, and must be positive and finite, not {value}")
    return width


def _sampled(law: Law, points: float, constants: tuple[float, ...], device: Any) -> Array:
    return _maker(law, points, constants, gpu.number_of(device))()


@functools.lru_cache(maxsize=256)
def _maker(law: Law, points: float, constants: tuple[float, ...], number: int | None) -> Callable[[], Array]:
    params = Waveform(law, constants, _FLOAT64, law is Law.MORLET, points=math.ceil(points))
    place = _array_on(number)
    sample = prepared_waveform(place, 0.0, params)
    return functools.partial(sample, place) if sample else functools.partial(waveform, place, 0.0, params)


def _array_on(number: int | None) -> Array:
    return gpu.empty(number, (1,), _FLOAT64)
