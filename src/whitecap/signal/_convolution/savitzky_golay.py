"""Smoothing and differentiating by local polynomial fits."""

import operator
from typing import Any

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import NDArray

from ..._core.arrays import Array, DType, checked_axis
from ..._core.boundary import Boundary
from ..._core.memo import ArrayMemo
from ..._core.warning import warn
from ..._interop import accepted, library_of
from ..._interop.host import refuse_gradient
from .._design import scipy_design
from .direct import convolve_along
from .pair import count_of

_MODES = {
    "interp": Boundary.CONSTANT,
    "constant": Boundary.CONSTANT,
    "mirror": Boundary.REFLECT,
    "nearest": Boundary.EDGE,
    "wrap": Boundary.WRAP,
}
_designs = ArrayMemo()


def savgol_filter(
    x: Any,
    window_length: int,
    polyorder: int,
    deriv: int = 0,
    delta: float = 1.0,
    axis: int = -1,
    mode: str = "interp",
    cval: float = 0.0,
) -> Array:
    """Replace each sample by the value, or a derivative, of a polynomial fitted to the window around it.

    Parameters
    ----------
    x : NumPy, CuPy, torch or Dask array, or a list
    window_length, polyorder : int
        The samples in each fit, and the polynomial's degree, which must be smaller.
    deriv : int
        The order of the derivative, for samples that are `delta` apart along `axis`.
    mode : str
        "interp" takes the outputs near each end from the outermost window's polynomial. "mirror", "nearest",
        "wrap" and "constant" extend `x` instead, the last with `cval`.

    Returns
    -------
    array
        Of the shape of `x`, in float32 if `x` is and otherwise in float64.
    """
    if not isinstance(mode, str) or mode not in _MODES:
        raise ValueError(f"mode is {mode!r}, but the choices are {', '.join(_MODES)}")
    if library_of(x).backend == "cpu" and (x := library_of(x).accept(x, "x")).dtype.char in "Og":
        x = x.astype(np.float64)
    x, x_dtype = accepted(x, "x")
    library, axis = library_of(x), checked_axis(axis, x.ndim)
    window, order, deriv = map(operator.index, (window_length, polyorder, deriv))
    if not 0 <= order < window:
        raise ValueError(
            f"polyorder is {order}, but must be from 0 to below window_length, which is {window}"
        )
    if deriv < 0:
        raise ValueError(f"deriv must not be negative, but it is {deriv}")
    if mode == "interp" and window > x.shape[axis]:
        raise ValueError(f"mode 'interp' fits {window} samples, but x has {x.shape[axis]} along axis {axis}")
    if x_dtype.kind == "c":
        warn("only the real part of x is filtered", np.exceptions.ComplexWarning)
        x = x.real
    dtype = np.dtype(np.float32 if x_dtype.char == "f" else np.float64)
    design = window, order, deriv, float(refuse_gradient(delta, "delta")), dtype
    taps = _designs.get(("taps", design), lambda: scipy_design().savgol_coeffs(*design[:4]).astype(dtype))

    with library.working_on(x):
        if count_of(x) == 0:
            return library.copy(library.astype(x, dtype))
        fill = float(refuse_gradient(cval, "cval")) if mode == "constant" else 0
        y = convolve_along(x, taps, axis, dtype, _MODES[mode], fill)
        if mode == "interp" and window > 1:
            _fit_ends(y, x, axis, _designs.get(("ends", design), lambda: _end_factors(*design)))
        return y


def _end_factors(window: int, order: int, deriv: int, delta: float, dtype: DType) -> NDArray[Any]:
    """Two matrices with a row for each sample of a window: orthonormal polynomials, and their derivatives.

    Their product takes a window to its fit, but would grow with the square of the window's length.
    """
    places, spacing = np.linspace(-1, 1, window, retstep=True)
    basis, triangle = np.linalg.qr(legendre.legvander(places, order))
    derivatives = legendre.legder(np.linalg.inv(triangle), deriv, spacing / delta if deriv else 1)
    return np.stack([basis, legendre.legval(places, derivatives).T]).astype(dtype)


def _fit_ends(y: Array, x: Array, axis: int, factors: NDArray[Any]) -> None:
    library = library_of(x)
    xp, window = library.xp, factors.shape[1]
    half, both = window // 2, library.adopt(factors, x)
    lines = xp.moveaxis(x, axis, -1) if axis < x.ndim - 1 else x
    for samples, outputs in ((slice(window), slice(half)), (slice(-window, None), slice(-half, None))):
        fitted = library.astype(lines[..., samples], factors.dtype) @ both[0] @ both[1, outputs].T
        y[(slice(None),) * axis + (outputs,)] = xp.moveaxis(fitted, -1, axis) if lines is not x else fitted
