"""The waveforms, as array code for any library. kernels/waveform.cu is the CUDA twin."""

import enum
import math
from typing import Any, NamedTuple

from .arrays import Array, DType

MOST_CONSTANTS = 12  # that the CUDA kernel has room for


class Law(enum.StrEnum):
    """Each value names the law's CUDA functor, and each comment gives its constants."""

    SAWTOOTH = "Sawtooth"
    SQUARE = "Square"
    POLYNOMIAL = "Polynomial"  # of the phase in turns, highest power first
    EXPONENTIAL = "Exponential"  # a, b: the phase is a * (exp(b * t) - 1) turns
    HYPERBOLIC = "Hyperbolic"  # a, b: the phase is a * log(abs(1 - t / b)) turns
    BELL = "Bell"  # a, b: a * exp(b * t**2)
    PULSE = "Pulse"  # a, b: exp(b * t**2) on a carrier of a radians for each unit of t
    QUADRATIC = "Quadratic"  # the B-splines
    CUBIC = "Cubic"
    THRESHOLD = "Threshold"  # over the mean of as many cells as the setting, at a false-alarm rate of t
    # Wavelets take sample numbers for times. With constants a, b, c, each is c times a shape of (t - a) * b.
    RICKER = "Ricker"
    MORLET = "Morlet"  # and d, e: the carrier has d radians for each unit, and e is taken off it


class Waveform(NamedTuple):
    """Besides constants, a law has a setting that may vary with time: a width, a phase or a count."""

    law: Law
    constants: tuple[Any, ...]
    dtype: DType  # of the arithmetic
    is_complex: bool = False  # whether a sweep gives exp(1j * phase) or only its real part
    with_quadrature: bool = False  # a pulse's further results
    with_envelope: bool = False
    points: int | None = None  # of a wavelet, whose times are 0, 1, ...; the array t only names the device


def evaluate(xp: Any, t: Array, setting: Any, p: Waveform) -> list[Array]:
    """`t` has the dtype of `p`. So has `setting`, an array that broadcasts to t, unless it is a number."""
    if p.law in (Law.SAWTOOTH, Law.SQUARE):
        return [_periodic(xp, t, setting, p.law)]
    if p.law is Law.BELL:
        return [p.constants[0] * xp.exp(p.constants[1] * t * t)]
    if p.law is Law.PULSE:
        angle, envelope = p.constants[0] * t, xp.exp(p.constants[1] * t * t)
        quadrature = [envelope * xp.sin(angle)] if p.with_quadrature else []
        return [envelope * xp.cos(angle), *quadrature, *[envelope] * p.with_envelope]
    if p.law in (Law.QUADRATIC, Law.CUBIC):
        return [_spline(xp, abs(t), p.law)]
    if p.law is Law.THRESHOLD:
        return [setting * xp.expm1(xp.log(t) / -setting)]
    if p.law in (Law.RICKER, Law.MORLET):
        return [_wavelet(xp, (t - p.constants[0]) * p.constants[1], p)]
    phase = 2 * math.pi * sweep_turns(xp, t, p) + setting
    return [xp.exp(1j * phase) if p.is_complex else xp.cos(phase)]


def _periodic(xp: Any, t: Array, width: Array, law: Law) -> Array:
    width = xp.zeros_like(t) + width
    place = t % (2 * math.pi)
    is_early = place < width * (2 * math.pi)
    if law is Law.SQUARE:
        value = xp.where(is_early, xp.ones_like(t), -1.0)
    else:  # choosing before dividing keeps the unused slope, which may be infinite, out of gradients
        climb = xp.where(is_early, place, math.pi * (width + 1) - place)
        slope = climb / (math.pi * xp.where(is_early, width, 1 - width))
        value = xp.where(is_early, slope - 1, slope)
    return xp.where((width < 0) | (width > 1), math.nan, value)


def _spline(xp: Any, distance: Array, law: Law) -> Array:
    if law is Law.QUADRATIC:
        a = xp.where(distance > 1.5, 1.5, distance)
        return xp.where(a < 0.5, 0.75 - a * a, (1.5 - a) ** 2 / 2)
    a = xp.where(distance > 2, 2.0, distance)
    return xp.where(a < 1, 2 / 3 - a * a * (2 - a) / 2, (2 - a) ** 3 / 6)


def _wavelet(xp: Any, u: Array, p: Waveform) -> Array:
    square = u * u
    envelope = p.constants[2] * xp.exp(-0.5 * square)
    if p.law is Law.RICKER:
        return envelope * (1 - square)
    return envelope * (xp.exp(1j * p.constants[3] * u) - p.constants[4])


def sweep_turns(xp: Any, t: Array, p: Waveform) -> Array:
    """The phase of a sweep, in turns and without its offset."""
    if p.law is Law.EXPONENTIAL:
        return p.constants[0] * xp.expm1(p.constants[1] * t)
    if p.law is Law.HYPERBOLIC:
        return p.constants[0] * xp.log(abs(1 - t / p.constants[1]))
    turns = p.constants[0]
    for constant in p.constants[1:]:
        turns = turns * t + constant
    return turns
