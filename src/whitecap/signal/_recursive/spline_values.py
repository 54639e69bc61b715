"""B-splines evaluated between their knots."""

import functools
from typing import Any

import numpy as np

from ..._core.arrays import Array, DType, operand_dtype
from ..._interop import NUMPY, accepted, beside, library_of
from ..._interop.host import refuse_gradient
from ..._ops.chunkwise import on_lines
from ..._ops.lazy import is_lazy

_FLOAT64 = np.dtype(np.float64)
# By degree: each knot's weight, as a polynomial in the distance past the start of a piece, highest power
# first.
_PIECES = {
    2: np.array([[1, -2, 1], [-2, 2, 1], [1, 0, 0]]) / 2,
    3: np.array([[-1, 3, -3, 1], [3, -6, 0, 4], [-3, 3, 3, 1], [1, 0, 0, 0]]) / 6,
}


def cspline1d_eval(cj: Any, newx: Any, dx: float = 1.0, x0: float = 0) -> Array:
    """The cubic spline with coefficients `cj` at `x0 + dx * j`, mirrored outside, at the points `newx`."""
    return _evaluate(cj, newx, dx, x0, 3)


def qspline1d_eval(cj: Any, newx: Any, dx: float = 1.0, x0: float = 0) -> Array:
    """As `cspline1d_eval`, for the quadratic spline."""
    return _evaluate(cj, newx, dx, x0, 2)


def _evaluate(cj: Any, newx: Any, dx: float, x0: float, degree: int) -> Array:
    (knots, knot_dtype), (points, point_dtype) = accepted(cj, "cj"), accepted(newx, "newx")
    if knots.ndim != 1 or knots.shape[0] == 0:
        raise ValueError(f"cj must be a 1-D array that is not empty, but its shape is {tuple(knots.shape)}")
    # SciPy's cubic follows the coefficients' dtype, and its quadratic the points'.
    dtype = np.result_type(knot_dtype if degree == 3 else point_dtype, 1j if knot_dtype.kind == "c" else 1.0)
    return _values(points, knots, refuse_gradient(dx, "dx"), x0, degree, dtype)


def _values(points: Array, knots: Array, dx: float, x0: float, degree: int, dtype: DType) -> Array:
    knot_dtype, point_dtype = (library_of(each).dtype(each) for each in (knots, points))
    like = points if library_of(knots) is NUMPY or is_lazy(points) else knots
    library, last = library_of(like), knots.shape[0] - 1
    xp, working = library.xp, np.result_type(knot_dtype, _FLOAT64)
    with library.working_on(like):
        knots = library.adopt(beside(knots, like, working), like)
        points = library.adopt(beside(points, like, operand_dtype(point_dtype, _FLOAT64)), like)
        if is_lazy(like):  # any point may need any knot
            values = functools.partial(_values, dx=dx, x0=x0, degree=degree, dtype=dtype)
            return on_lines("spline_values", values, [points, knots], (), (points.shape, dtype))
        place = xp.abs((points - x0) / float(dx)) % max(2 * last, 1) * min(last, 1)
        place = last - xp.abs(last - place) + (0.5 if degree == 2 else 0)
        piece = xp.floor(place)
        distance, first = place - piece, library.astype(xp.nan_to_num(piece), np.dtype(np.int64))
        padded = xp.concat([knots[:1], knots, knots[-1:], knots[-1:]])
        total: Any = 0
        for offset, polynomial in enumerate(_PIECES[degree].tolist()):
            weight = polynomial[0]
            for coefficient in polynomial[1:]:
                weight = weight * distance + coefficient if coefficient else weight * distance
            total = total + weight * padded[offset:][first]
        return library.astype(total, dtype)
