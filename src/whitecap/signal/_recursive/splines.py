"""B-spline coefficients, and the symmetric filters that find them."""

import math
from typing import Any

import numpy as np

from ..._core.arrays import Array, DType
from ..._interop import accepted, library_of
from ..._interop.host import on_host, refuse_gradient
from .._convolution.images import sepfir2d
from .._design import scipy_design
from .arguments import is_for_scipy
from .symmetric import one_pole, two_poles

# By degree: the pole of the interpolating filter, and the denominator of the spline's values at whole
# numbers.
_SPLINES = {2: (2 * math.sqrt(2) - 3, 8), 3: (math.sqrt(3) - 2, 6)}
_LEAST_SMOOTHING = 1 / 144  # below it, the smoothing filter's poles are real


def symiirorder1(signal: Any, c0: complex, z1: complex, precision: float = -1.0) -> Array:
    """Filter each row of a 1-D or 2-D signal by `c0 / ((1 - z1 / z) * (1 - z1 * z))`, with mirrored ends.

    The sums that start each run stop at terms within `precision`; by default 1e-6 in single precision and
    1e-11 in double.
    """
    x, dtype = _floating(signal, "signal", ranks=(1, 2))
    c0, z1 = on_host(c0, "c0"), on_host(z1, "z1")
    if not abs(z1) < 1:
        raise ValueError(f"z1 must lie inside the unit circle, but its magnitude is {abs(z1)}")
    if dtype.kind != "c" and np.iscomplexobj([c0, z1]):
        raise TypeError("c0 and z1 may be complex only if the signal is")
    with library_of(x).working_on(x):
        return one_pole(x, (x.ndim - 1,), dtype, c0, z1, _precision(precision, dtype, 1e-6, 1e-11))


def symiirorder2(input: Any, r: float, omega: float, precision: float = -1.0) -> Array:
    """Filter each row of a 1-D or 2-D signal both ways by a section with poles at `r * exp(±i * omega)`.

    The gain at zero frequency is 1 and the ends are mirrored. `precision` is as for `symiirorder1`.
    """
    x, dtype = _floating(input, "input", ranks=(1, 2))
    r, omega = float(on_host(r, "r")), float(on_host(omega, "omega"))
    if not r < 1:
        raise ValueError(f"r must be below 1, not {r}")
    with library_of(x).working_on(x):
        return two_poles(x, (x.ndim - 1,), dtype, r, omega, _precision(precision, dtype, 1e-6, 1e-11), (1, 0))


def cspline1d(signal: Any, lamb: float = 0.0) -> Array:
    """The coefficients of the cubic B-spline through a 1-D signal, or near it if `lamb` is above 0."""
    return _coefficients_1d(signal, lamb, "cspline1d", 3)


def qspline1d(signal: Any, lamb: float = 0.0) -> Array:
    """The coefficients of the quadratic B-spline through a 1-D signal. `lamb` must be 0."""
    if lamb != 0:
        raise ValueError(f"a quadratic spline cannot smooth, so lamb must be 0, not {lamb}")
    return _coefficients_1d(signal, lamb, "qspline1d", 2)


def cspline2d(signal: Any, lamb: float = 0.0, precision: float = -1.0) -> Array:
    """The coefficients of the cubic B-spline through an image, or near it for a smoothing `lamb` above 1/144.

    `precision` is as for `symiirorder1`, but by default 1e-3 in single precision and 1e-6 in double.
    """
    return _coefficients_2d(signal, lamb, precision, 3)


def qspline2d(signal: Any, lamb: float = 0.0, precision: float = -1.0) -> Array:
    """As `cspline2d`, for the quadratic B-spline. `lamb` must not be above 0."""
    if lamb > 0:
        raise ValueError(f"a quadratic spline cannot smooth, so lamb must not be above 0, but is {lamb}")
    return _coefficients_2d(signal, lamb, precision, 2)


def spline_filter(Iin: Any, lmbda: float = 5.0) -> Array:
    """Smooth a floating-point image: the values of its cubic smoothing spline, whose strength is `lmbda`."""
    x, dtype = accepted(Iin, "Iin")
    if dtype.char not in "fdFD":
        raise TypeError(f"Iin must be float32, float64 or complex, not {dtype}")
    if x.ndim != 2:
        raise ValueError(f"Iin must be 2-D, but its shape is {tuple(x.shape)}")
    # As in SciPy, complex images of either width get the shorter sums of single precision.
    y = cspline2d(x, refuse_gradient(lmbda, "lmbda"), 1e-3 if dtype.kind == "c" else -1.0)
    taps = np.array([1, 4, 1], np.float32) / 6
    return sepfir2d(y, taps, taps)


def _coefficients_1d(signal: Any, smoothing: float, name: str, degree: int) -> Array:
    (x, dtype), smoothing = accepted(signal, "signal"), on_host(smoothing, "lamb")
    dtype = np.result_type(dtype, np.float64)
    if is_for_scipy(x, dtype):
        return getattr(scipy_design(), name)(x, smoothing)
    least = 2 if smoothing else 1
    if x.ndim != 1 or x.shape[0] < least:
        raise ValueError(
            f"signal must be 1-D with at least {least} samples, but its shape is {tuple(x.shape)}"
        )
    with library_of(x).working_on(x):
        if smoothing:
            return two_poles(x, (0,), dtype, *_smoothing_pole(smoothing), None, (0, 1))
        pole, scale = _SPLINES[degree]
        return one_pole(x, (0,), dtype, -pole * (scale if x.shape[0] > 1 else 1), pole, None)


def _coefficients_2d(signal: Any, smoothing: float, precision: float, degree: int) -> Array:
    (x, dtype), smoothing = _floating(signal, "signal"), on_host(smoothing, "lamb")
    precision = _precision(precision if on_host(precision, "precision") < 1 else -1, dtype, 1e-3, 1e-6)
    (pole, scale), axes = _SPLINES[degree], (x.ndim - 1, 0)
    with library_of(x).working_on(x):
        if smoothing > _LEAST_SMOOTHING:
            return two_poles(x, axes, dtype, *_smoothing_pole(smoothing), precision, (1, 0))
        return one_pole(x, axes, dtype, -pole * scale, pole, precision)


def _smoothing_pole(smoothing: float) -> tuple[float, float]:
    """Radius and angle, from Unser, Aldroubi and Eden, "B-spline signal processing: part II", 1993."""
    if smoothing < _LEAST_SMOOTHING:
        raise ValueError(f"lamb must be 0 or at least 1/144, not {smoothing}")
    root = math.sqrt(3 + 144 * smoothing)
    xi = 1 - 96 * smoothing + 24 * smoothing * root
    radius = (1 - (1 + math.sqrt(xi)) / (24 * smoothing)) * math.sqrt(24 * smoothing * (2 + root) / xi)
    return radius, math.atan2(math.sqrt(144 * smoothing - 1), math.sqrt(xi))


def _floating(signal: Any, name: str, ranks: tuple[int, ...] = ()) -> tuple[Array, DType]:
    x, dtype = accepted(signal, name)
    if x.ndim == 0 or (ranks and x.ndim not in ranks):
        raise ValueError(f"{name} must be 1-D or 2-D, but its shape is {tuple(x.shape)}")
    dtype = np.result_type(dtype, np.float32 if dtype.kind in "fc" else np.float64)
    if dtype.char in "gG":
        raise TypeError(f"{name} is in long double; convert it to double precision")
    return x, dtype


def _precision(given: float, dtype: DType, single: float, double: float) -> float:
    given = on_host(given, "precision")
    return given if 0 < given <= 1 else single if dtype.char in "fF" else double
