"""Cosines of a changing frequency."""

import math
from typing import Any

import numpy as np

from ..._core.arrays import Array, DType
from ..._core.waveforms import Law, Waveform
from ..._interop import accepted, library_of
from ..._ops.waveform import waveform
from .sampling import at_least, constant, sampled, sampler, unwrapped

_METHODS = {
    "linear": "linear", "lin": "linear", "li": "linear",
    "quadratic": "quadratic", "quad": "quadratic", "q": "quadratic",
    "logarithmic": "logarithmic", "log": "logarithmic", "lo": "logarithmic",
    "hyperbolic": "hyperbolic", "hyp": "hyperbolic",
}  # fmt: skip
_PHASE_DTYPE = "f8"  # phases grow large, whatever the precision of the times


def chirp(
    t: Any,
    f0: float,
    t1: float,
    f1: float,
    method: str = "linear",
    phi: Any = 0,
    vertex_zero: bool = True,
    *,
    complex: bool = False,
) -> Array:
    """A cosine that has the frequency `f0` and the phase `phi` degrees at time 0, and `f1` at time `t1`.

    The frequency follows a "linear", "quadratic", "logarithmic" or "hyperbolic" `method`. A parabola has its
    vertex at 0, or at `t1` if not `vertex_zero`. With `complex`, the result is `exp(1j * phase)`.
    """
    if type(phi) in (int, float):
        return unwrapped(_sample_chirp(t, math.radians(phi), f0, t1, f1, method, vertex_zero, complex))
    t, dtype = accepted(t, "t")
    return _sweep(t, phi, _chirp(dtype, f0, t1, f1, method, vertex_zero, complex))


def _chirp(
    dtype: DType, f0: Any, t1: Any, f1: Any, method: Any, vertex_zero: bool, is_complex: bool
) -> Waveform:
    curve = _METHODS.get(method) if isinstance(method, str) else None
    if curve is None:
        choices = ", ".join(dict.fromkeys(_METHODS.values()))
        raise ValueError(f"method is {method!r}, but the choices are {choices}")
    f0, t1, f1 = constant(f0, "f0"), constant(t1, "t1"), constant(f1, "f1")
    try:
        law, constants = _phase_law(curve, f0, t1, f1, vertex_zero)
    except ZeroDivisionError:
        raise ZeroDivisionError(f"t1 is {t1}, which leaves the sweep no time to go from f0 to f1") from None
    return Waveform(law, constants, at_least(dtype, _PHASE_DTYPE), bool(is_complex))


_sample_chirp = sampler("t", _chirp)


def sweep_poly(t: Any, poly: Any, phi: Any = 0) -> Array:
    """A cosine whose frequency is a polynomial in t, and whose phase at time 0 is `phi` degrees.

    `poly` is a `numpy.poly1d`, or the coefficients from the highest power down.
    """
    poly, dtype = accepted(poly, "poly")
    library = library_of(poly)
    if poly.ndim != 1 or dtype.kind == "c":
        raise ValueError(
            f"poly must be a list of real coefficients, but is {dtype} of shape {tuple(poly.shape)}"
        )
    if library.tracks_gradient(poly):
        raise TypeError("poly requires a gradient, but is a constant of the waveform; detach it")
    rates = library.to_numpy(poly).tolist() or [0]
    integral = (rate / (len(rates) - index) for index, rate in enumerate(rates))
    t, t_dtype = accepted(t, "t")
    return _sweep(t, phi, Waveform(Law.POLYNOMIAL, (*integral, 0.0), at_least(t_dtype, _PHASE_DTYPE)))


def _phase_law(
    curve: str, f0: float, t1: float, f1: float, vertex_zero: bool
) -> tuple[Law, tuple[float, ...]]:
    if curve == "linear":
        return Law.POLYNOMIAL, ((f1 - f0) / t1 / 2, f0, 0.0)
    if curve == "quadratic":
        bend = (f1 - f0) / t1**2
        return Law.POLYNOMIAL, (bend / 3, 0.0, f0, 0.0) if vertex_zero else (-bend / 3, bend * t1, f0, 0.0)
    if f0 == 0 or f1 == 0 or (curve == "logarithmic" and f0 * f1 < 0):
        raise ValueError(f"a {curve} sweep cannot reach zero on its way from f0 = {f0} to f1 = {f1}")
    if f0 == f1:
        return Law.POLYNOMIAL, (f0, 0.0)
    if curve == "logarithmic":
        growth = math.log(f1 / f0) / t1
        return Law.EXPONENTIAL, (f0 / growth, growth)
    pole = f1 * t1 / (f1 - f0)
    return Law.HYPERBOLIC, (-pole * f0, pole)


def _sweep(t: Array, phi: Any, params: Waveform) -> Array:
    if type(phi) in (int, float):
        return unwrapped(waveform(t, math.radians(phi), params))
    phi, _ = accepted(phi, "phi")
    with library_of(phi).working_on(phi):
        offset = library_of(phi).astype(phi, np.dtype(_PHASE_DTYPE)) * (math.pi / 180)
    return unwrapped(sampled(t, offset, params))
