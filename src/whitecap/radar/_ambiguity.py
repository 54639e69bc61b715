"""The ambiguity function, and its cuts."""

import math
from typing import Any

from .._core.arrays import Array, real_dtype
from .._core.radar import Ambiguity
from .._core.segments import complex_dtype
from .._interop import library_of
from .._ops.ambiguity import ambiguity
from .._ops.any_library import ramp
from .._ops.frame import stretch
from .._ops.transforms import transformed
from .._ops.unit_energy import unit_energy
from ..signal._fourier.arguments import COMPLEX128
from ..signal._numbers import finite_number
from ..signal._spectra.operands import adopted
from ._arguments import check_pulse, common_dtype, data_and_operand

_CUTS = ("2d", "delay", "doppler")


def ambgfun(x: Any, fs: float, prf: Any, y: Any = None, cut: str = "2d", cutValue: float = 0) -> Array:
    """The magnitude of the ambiguity function of the pulse `x`, with `y` or else with itself.

    With u and v the two at unit energy, it is `abs(sum(v[n] * conj(u[n + l]) * exp(2j * pi * f * n / fs)))`.
    The delay l runs from `1 - len(y)` to `len(x) - 1` samples. The Doppler shift f runs from `-fs / 2` in
    steps of `fs / F`, where F is the least power of two that is not below the number of delays.

    The `cut` "2d" has a row for each delay and a column for each shift. "delay" is the one row at `cutValue`
    seconds, and "doppler" the one column at `cutValue` hertz; both may lie between those of "2d", and are
    float64. `prf` has no effect.
    """
    is_auto = y is None or y is x
    x, y = data_and_operand(x, x if y is None else y, ("x", "y"))
    check_pulse(x, "x")
    check_pulse(y, "y")
    if not isinstance(cut, str) or cut.lower() not in _CUTS:
        raise ValueError(f"cut is {cut!r}, but the choices are '2d', 'delay' and 'doppler'")
    fs, place, cut = finite_number(fs, "fs"), finite_number(cutValue, "cutValue"), cut.lower()
    if fs <= 0:
        raise ValueError(f"fs must be positive, but is {fs}")
    real = real_dtype(common_dtype(x, y))
    dtype = complex_dtype(real) if cut == "2d" else COMPLEX128
    u = unit_energy(x, dtype)
    v = u if is_auto else adopted(unit_energy(y, dtype), x, dtype)
    delays = x.shape[0] + y.shape[0] - 1
    size = 1 << (delays - 1).bit_length()
    if cut == "2d":
        return ambiguity(u, v, Ambiguity(delays, size, is_auto, real))
    with library_of(u).working_on(u):
        return _at_delay(u, v, place * fs, size) if cut == "delay" else _at_shift(u, v, place / fs, size)


def _phasors(count: int, turns: float, like: Array) -> Array:
    return library_of(like).xp.exp(2j * math.pi * math.remainder(turns, 1) * ramp(count, like))


def _at_delay(u: Array, v: Array, delay: float, size: int) -> Array:
    xp, length = library_of(u).xp, v.shape[0]
    delay = min(max(delay, -length), u.shape[0])  # from there on, the pulses miss each other
    if delay == round(delay):
        moved = stretch(u, 0, round(delay), round(delay) + length)
    else:  # interpolates within the band from -fs / 2 to fs / 2, but for a phase that the magnitude drops
        turned = xp.roll(_phasors(size, delay / size, u), size // 2)
        moved = transformed("ifft", transformed("fft", u, n=size) * turned, n=size)[:length]
    return xp.roll(xp.abs(transformed("fft", moved * xp.conj(v), n=size)), size // 2)


def _at_shift(u: Array, v: Array, turns: float, size: int) -> Array:
    xp, length = library_of(u).xp, v.shape[0]
    gains = xp.conj(transformed("fft", v * _phasors(length, turns, u), n=size))
    around = xp.abs(transformed("ifft", transformed("fft", u, n=size) * gains, n=size))
    return xp.roll(around, length - 1)[: u.shape[0] + length - 1]
