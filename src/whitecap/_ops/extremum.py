"""The sliding minimum or maximum, under a window of any shape, flat or not."""

import numpy as np

from .._backends import run
from .._core.arrays import Array, DType, Shape
from .._core.extremes import Extremum
from .._core.primitive import Operands, Primitive
from .._core.tiling import Chunks, Tiling, under_window
from .._core.window import reordered
from .long_rows import better_order, turned, turned_back


def extremum(x: Array, params: Extremum, into: Array | None = None) -> Array:
    """What `Extremum` describes, for booleans, integers, float32 or float64."""
    order = better_order(tuple(x.shape), params.window.extents)
    if order is None or params.heights is not None:
        return run(_EXTREMUM, (x,), params, into)
    params = params._replace(
        window=params.window.transposed(order), boundaries=reordered(params.boundaries, order)
    )
    return turned_back(run(_EXTREMUM, (turned(x, order),), params), order)


class _Extremum(Primitive[Extremum]):
    name = "extremum"

    def result(self, shape: Shape, params: Extremum) -> tuple[Shape, DType]:
        return shape, np.dtype(np.float64) if params.in_doubles else params.dtype

    def reach(self, operands: Operands, chunks: Chunks, params: Extremum) -> Tiling | None:
        return under_window(chunks, params.window, params.boundaries, params)


_EXTREMUM = _Extremum()
