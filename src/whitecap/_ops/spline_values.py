"""A 1-D B-spline's values at any points, in one pass."""

import functools
from typing import Any

import numpy as np

from .._backends import run
from .._core.arrays import Array, Shape
from .._core.line_spline import LineSpline
from .._core.primitive import Operands, Primitive, Result
from .._core.tiling import Chunks, Tiling, whole_lines
from .._interop import library_of
from .chunkwise import on_lines

# By degree: each knot's weight, as a polynomial in the distance past the start of a piece, highest power
# first.
_PIECES = {
    2: np.array([[1, -2, 1], [-2, 2, 1], [1, 0, 0]]) / 2,
    3: np.array([[-1, 3, -3, 1], [3, -6, 0, 4], [-3, 3, 3, 1], [1, 0, 0, 0]]) / 6,
}


def spline_values(points: Array, knots: Array, spline: LineSpline) -> Array:
    """The points are float32 or float64, and the knots at least double. Kernels serve the usual dtypes."""
    if spline.dtype.char in "fdFD" and library_of(knots).dtype(knots).char in "dD":
        return run(_SPLINE_VALUES, (points, knots), spline)
    values = functools.partial(_spelled_out, spline=spline)
    return on_lines("spline_values", values, [points, knots], (), (points.shape, spline.dtype))


def _spelled_out(points: Array, knots: Array, spline: LineSpline) -> Array:
    library, last = library_of(points), knots.shape[0] - 1
    xp, knots = library.xp, library.adopt(knots, points)
    points = library.astype(points, np.dtype(np.float64))
    place = xp.abs((points - spline.first) / spline.spacing) % max(2 * last, 1) * min(last, 1)
    place = last - xp.abs(last - place) + (0.5 if spline.degree == 2 else 0)
    piece = xp.floor(place)
    distance, start = place - piece, library.astype(xp.nan_to_num(piece), np.dtype(np.int64))
    padded = xp.concat([knots[:1], knots, knots[-1:], knots[-1:]])
    total: Any = 0
    for offset, polynomial in enumerate(_PIECES[spline.degree].tolist()):
        weight = polynomial[0]
        for coefficient in polynomial[1:]:
            weight = weight * distance + coefficient if coefficient else weight * distance
        total = total + weight * padded[offset:][start]
    return library.astype(total, spline.dtype)


class _SplineValues(Primitive[LineSpline]):
    name = "spline_values"

    def result(self, shape: Shape, params: LineSpline) -> Result:
        return shape, params.dtype

    def unfused(self, operands: Operands, params: LineSpline) -> Array:
        return _spelled_out(operands[0], operands[1], params)

    def reach(self, operands: Operands, chunks: Chunks, params: LineSpline) -> Tiling:
        """Any point may need any knot."""
        return whole_lines(chunks, (), (), params)


_SPLINE_VALUES = _SplineValues()
