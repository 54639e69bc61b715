"""B-splines evaluated between their knots."""

import numbers
from typing import Any

import numpy as np

from ..._core.arrays import Array
from ..._core.line_spline import LineSpline
from ..._interop import NUMPY, accepted, beside, library_of
from ..._interop.host import refuse_gradient
from ..._ops.lazy import is_lazy
from ..._ops.spline_values import spline_values

_FLOAT64 = np.dtype(np.float64)


def cspline1d_eval(cj: Any, newx: Any, dx: float = 1.0, x0: float = 0) -> Array:
    """The cubic spline with coefficients `cj` at `x0 + dx * j`, mirrored outside, at the points `newx`."""
    return _evaluate(cj, newx, dx, x0, 3)


def qspline1d_eval(cj: Any, newx: Any, dx: float = 1.0, x0: float = 0) -> Array:
    """As `cspline1d_eval`, for the quadratic spline."""
    return _evaluate(cj, newx, dx, x0, 2)


def _evaluate(cj: Any, newx: Any, dx: float, x0: Any, degree: int) -> Array:
    (knots, knot_dtype), (points, point_dtype) = accepted(cj, "cj"), accepted(newx, "newx")
    if knots.ndim != 1 or knots.shape[0] == 0:
        raise ValueError(f"cj must be a 1-D array that is not empty, but its shape is {tuple(knots.shape)}")
    if point_dtype.kind == "c":
        raise TypeError(f"newx must be real, but its dtype is {point_dtype}")
    # SciPy's cubic follows the coefficients' dtype, and its quadratic the points'.
    dtype = np.result_type(knot_dtype if degree == 3 else point_dtype, 1j if knot_dtype.kind == "c" else 1.0)
    like = points if library_of(knots) is NUMPY or is_lazy(points) else knots
    library, spacing = library_of(like), float(refuse_gradient(dx, "dx"))
    with library.working_on(like):
        knots = library.adopt(beside(knots, like, np.result_type(knot_dtype, _FLOAT64)), like)
        is_kept = point_dtype == np.float32 and isinstance(x0, numbers.Real)
        points = library.adopt(beside(points, like, point_dtype if is_kept else _FLOAT64), like)
        if not isinstance(x0, numbers.Real):  # an array, which may broadcast or require a gradient
            points, x0 = points - library.adopt(beside(accepted(x0, "x0")[0], like, _FLOAT64), like), 0
        return spline_values(points, knots, LineSpline(degree, float(x0), spacing, dtype))
