"""`waveform` on the CPU: one vector loop for each law, the twin of the array code in _core/waveforms.py."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.waveforms import Law, Waveform, evaluate, sweep_turns
from . import pool
from .compiler import kernel
from .elementary import exponential, fused, sine_and_cosine
from .memory import converted

_PIECE = 2**15  # of the times, which stays in the cache while it is converted and used
_TILE = 512
_MULTIPLIES_PER_SAMPLE = 30
_EXACT_BELOW = 2.0**51  # whole turns of a larger angle may be miscounted


def waveform(out: Any, t: NDArray[Any], setting: Any, p: Waveform) -> None:
    if p.points is not None:
        t = np.arange(p.points, dtype=p.dtype)
    times, results = t.reshape(-1), [each.reshape(-1) for each in (out if type(out) is tuple else [out])]
    varies = isinstance(setting, np.ndarray)
    settings = setting.reshape(-1) if varies else np.full(min(t.size, _PIECE), setting, p.dtype)

    def pieces(first: int, stop: int) -> None:
        with np.errstate(all="ignore"):
            for start in range(first * _PIECE, stop * _PIECE, _PIECE):
                piece = slice(start, start + _PIECE)
                some = _readable(times[piece], p)
                chosen = _readable(settings[piece] if varies else settings[: len(some)], p)
                _fill([result[piece] for result in results], some, chosen, p)

    pool.over_range(pieces, -(-t.size // _PIECE), pool.threads_for(t.size * _MULTIPLIES_PER_SAMPLE))


def _readable(values: NDArray[Any], p: Waveform) -> NDArray[Any]:
    """Always of one type to Numba. `values` is a view of our own."""
    if values.dtype != p.dtype or not (values.flags.c_contiguous and values.flags.aligned):
        values = values.astype(p.dtype)
    values.flags.writeable = False
    return values


def _fill(out: list[NDArray[Any]], t: NDArray[Any], settings: NDArray[Any], p: Waveform) -> None:
    if p.law in (Law.SAWTOOTH, Law.SQUARE):
        if _periodic(out[0], t, settings, p.law is Law.SQUARE):
            out[0][...] = evaluate(np, t, settings, p)[0]
    elif p.law is Law.BELL and p.dtype.char == "f":  # NumPy's single-precision exponential is vector code
        bell = np.multiply(t, p.constants[1], out=out[0])
        bell *= t
        np.multiply(np.exp(bell, out=bell), p.constants[0], out=bell)
    elif p.law is Law.BELL:
        _bell(out[0], t, *p.constants)
    elif p.law is Law.PULSE:
        spare = [np.empty_like(t)] * (3 - len(out))
        _pulse(*([*out, *spare] if p.with_quadrature else [out[0], *spare, *out[1:]]), t, *p.constants)
    elif p.law in (Law.QUADRATIC, Law.CUBIC):
        _spline(out[0], t, p.law is Law.CUBIC)
    elif p.law in (Law.RICKER, Law.THRESHOLD):  # NumPy's functions keep up, and nothing is compiled
        out[0][...] = evaluate(np, t, settings, p)[0]
    elif p.law is Law.MORLET:
        _morlet(out[0].view(p.dtype), t, *p.constants)
    elif p.law is Law.POLYNOMIAL:
        _sweep(out[0].view(p.dtype), t, settings, np.array(p.constants, float), np.empty(_TILE))
    else:
        turns = _readable(sweep_turns(np, t, p), p)
        _sweep(out[0].view(p.dtype), turns, settings, np.array([1.0, 0.0]), np.empty(_TILE))


@kernel
def _periodic(out: Any, times: Any, widths: Any, is_square: bool) -> int:
    """Returns how many times were too large for it."""
    real, too_large = out.dtype.type(0), 0
    pi, one = converted(math.pi, real), converted(1, real)
    turn = np.float64(pi + pi)
    for i in range(len(times)):
        t, width = np.float64(times[i]), widths[i]
        too_large += int(abs(t) > _EXACT_BELOW)
        rest = fused(np.rint(t * (1 / turn)), -turn, t)
        place = converted(rest + turn if rest < 0 else rest, real)
        is_early = place < width * (pi + pi)
        if is_square:
            value = one if is_early else -one
        else:
            climb = place if is_early else pi * (width + one) - place
            value = climb / (pi * (width if is_early else one - width)) - (one if is_early else real)
        out[i] = converted(math.nan, real) if (width < 0) | (width > 1) else value
    return too_large


@kernel
def _bell(out: Any, times: Any, height: float, exponent: float) -> None:
    for i in range(len(times)):
        t = np.float64(times[i])
        out[i] = height * exponential(exponent * t * t)


@kernel
def _pulse(out: Any, quadrature: Any, envelopes: Any, times: Any, rate: float, exponent: float) -> None:
    for i in range(len(times)):
        out[i] = envelopes[i] = exponential(exponent * times[i] * times[i])
    for i in range(len(times)):
        envelope = out[i]
        sine, cosine = sine_and_cosine(rate * times[i])
        out[i], quadrature[i] = envelope * cosine, envelope * sine


@kernel
def _spline(out: Any, times: Any, is_cubic: bool) -> None:
    for i in range(len(times)):
        a: Any = abs(np.float64(times[i]))
        rest = (2.0 if is_cubic else 1.5) - a
        rest = 0.0 if rest < 0 else rest
        if is_cubic:
            out[i] = 2 / 3 - 0.5 * a * a * rest if a < 1 else rest * rest * rest * (1 / 6)
        else:
            out[i] = 0.75 - a * a if a < 0.5 else 0.5 * rest * rest


@kernel
def _morlet(
    out: Any, times: Any, centre: float, step: float, height: float, rate: float, offset: float
) -> None:
    for i in range(len(times)):
        u = (times[i] - centre) * step
        envelope = height * exponential(-0.5 * u * u)
        sine, cosine = sine_and_cosine(rate * u)
        out[np.uint64(2 * i)], out[np.uint64(2 * i + 1)] = envelope * (cosine - offset), envelope * sine


@kernel
def _sweep(out: Any, times: Any, offsets: Any, polynomial: Any, turns: Any) -> None:
    """`out` holds two parts for each time if the sweep is complex."""
    for start in range(0, len(times), _TILE):
        t, offset = times[start : start + _TILE], offsets[start : start + _TILE]
        for i in range(len(t)):
            turns[i] = polynomial[0]
        for power in range(1, len(polynomial)):
            coefficient = polynomial[power]
            for i in range(len(t)):
                turns[i] = turns[i] * t[i] + coefficient
        if len(out) == len(times):
            y = out[start:]
            for i in range(len(t)):
                y[i] = sine_and_cosine(2 * math.pi * turns[i] + offset[i])[1]
        else:
            y = out[2 * start :]
            for i in range(len(t)):
                y[np.uint64(2 * i + 1)], y[np.uint64(2 * i)] = sine_and_cosine(
                    2 * math.pi * turns[i] + offset[i]
                )
