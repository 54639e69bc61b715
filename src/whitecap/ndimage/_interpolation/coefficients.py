"""The spline prefilter on its own."""

import math
from typing import Any

import numpy as np

from ..._core.arrays import Array, DType, Shape, checked_axis
from ..._core.splines import SLACK, Mode, Prefilter
from ..._interop import library_of
from ..._ops.splines import prefilter
from .._output import Output, converted, output_for
from .arguments import by_parts, copied, mode_of, order_of, precision, samples


def spline_filter1d(
    input: Array, order: int = 3, axis: int = -1, output: Any = np.float64, mode: str = "mirror"
) -> Array:
    """The coefficients of the B-spline of this order that passes through the samples along one axis."""
    order, (x, dtype) = order_of(order), samples(input, 0)
    out = output_for(output, x, dtype)
    if order < 2:
        return _filtered(x, (), order, Mode.MIRROR, out)
    return _filtered(x, (checked_axis(axis, x.ndim),), order, mode_of(mode), out)


def spline_filter(input: Array, order: int = 3, output: Any = np.float64, mode: str = "mirror") -> Array:
    """The coefficients of the B-spline of this order that passes through the samples along every axis."""
    order, (x, dtype) = order_of(order, lowest=2), samples(input, 0)
    return _filtered(x, tuple(range(x.ndim)), order, mode_of(mode), output_for(output, x, dtype))


def _filtered(x: Array, axes: Shape, order: int, mode: Mode, out: Output) -> Array:
    library, axes = library_of(x), tuple(axis for axis in axes if x.shape[axis] > 1)

    def compute(y: Array, part: str, dtype: DType, into: Array | None) -> Array:
        if not axes:
            return copied(y, dtype)
        real = precision(library.dtype(y), dtype, math.prod(y.shape))
        if dtype.kind == "f":
            return library.astype(prefilter(y, Prefilter(axes, order, mode.boundary, real), into), dtype)
        for axis in axes:  # as in SciPy, integers lose their fractions after each axis
            y = prefilter(y, Prefilter((axis,), order, mode.boundary, real))
            with library.working_on(y):
                y = converted(y + library.xp.sign(y) * SLACK, dtype)
        return y

    return by_parts(x, out, compute)
