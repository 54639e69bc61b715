"""Gaussian shapes."""

import math
from typing import Any

import numpy as np

from ..._core.arrays import Array, DType
from ..._core.waveforms import Law, Waveform
from ..._interop import accepted, library_of
from .sampling import at_least, constant, sampler, unwrapped

_NEPERS_PER_DECIBEL = math.log(10) / 20


def gausspulse(
    t: Any,
    fc: float = 1000,
    bw: float = 0.5,
    bwr: float = -6,
    tpr: float = -60,
    retquad: bool = False,
    retenv: bool = False,
) -> Any:
    """A carrier of frequency `fc` under a Gaussian, whose spectrum is `bw * fc` wide at the level `bwr` dB.

    `retquad` and `retenv` add the quadrature part and the envelope to the result, in that order.
    For `t="cutoff"`, the result is the time at which the envelope has fallen to `tpr` dB.
    """
    if not isinstance(t, str):
        result = _sample_pulse(t, 0.0, fc, bw, bwr, retquad, retenv)
        return tuple(map(unwrapped, result)) if retquad or retenv else unwrapped(result)
    _, exponent = _pulse(np.dtype(np.float64), fc, bw, bwr, False, False).constants
    if t != "cutoff":
        raise ValueError(f"t must be an array of times or 'cutoff', but is {t!r}")
    if tpr >= 0:
        raise ValueError(f"tpr must lie below the peak's 0 dB, but is {tpr}")
    return math.sqrt(tpr * _NEPERS_PER_DECIBEL / exponent) if exponent else math.inf


def _pulse(dtype: DType, fc: Any, bw: Any, bwr: Any, retquad: bool, retenv: bool) -> Waveform:
    fc, bw, bwr = constant(fc, "fc"), constant(bw, "bw"), constant(bwr, "bwr")
    if fc < 0 or bw <= 0 or bwr >= 0:
        raise ValueError(f"a pulse needs fc >= 0, bw > 0 and bwr < 0 dB, but they are {fc}, {bw} and {bwr}")
    constants = 2 * math.pi * fc, (math.pi * fc * bw) ** 2 / (4 * bwr * _NEPERS_PER_DECIBEL)
    return Waveform(Law.PULSE, constants, at_least(dtype, "f8"), False, bool(retquad), bool(retenv))


def gauss_spline(x: Any, n: int) -> Array:
    """The Gaussian that approximates the B-spline of order `n`: its variance is `(n + 1) / 12`."""
    result = _sample_bell(x, 0.0, n)
    dtype = accepted(x, "x")[1]  # after the launch, which then need not wait for it
    return unwrapped(library_of(result).astype(result, np.dtype("f2")) if dtype.char == "e" else result)


def _bell(dtype: DType, n: Any) -> Waveform:
    variance = (constant(n, "n") + 1) / 12
    if variance <= 0:
        raise ValueError(f"n is the order of a spline, and cannot be {n}")
    constants = 1 / math.sqrt(2 * math.pi * variance), -0.5 / variance
    return Waveform(Law.BELL, constants, at_least(dtype, "f4" if dtype.kind in "fc" else "f8"))


_sample_pulse, _sample_bell = sampler("t", _pulse), sampler("x", _bell)
