"""Interpolation at coordinates that the caller lists or computes."""

import array
import functools
import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._backends import load
from ..._core.arrays import Array, DType, Shape
from ..._core.low_level import c_function
from ..._core.splines import Coordinate
from ..._interop import library_of
from ..._ops.lazy import as_one_chunk, is_lazy, stacked_lazily
from ..._ops.splines import points_for
from .._arguments import companion, image
from .._learned import constant, is_learned, joined
from .._output import output_for
from .arguments import result_shape, samples
from .resampling import Map, resampled, spline_of

_MAPPING = "int (intptr_t *, double *, int, int, void *)"
_BATCH = 256  # answers held at once; many more would wake the garbage collector


def map_coordinates(
    input: Array,
    coordinates: Array,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> Array:
    """The input at any points. `coordinates` has one array of the result's shape for each input axis."""
    x, dtype = samples(input, cval=cval)
    spline = spline_of(order, mode, cval, prefilter, dtype)
    x, points, stored = _together(x, joined(coordinates, "coordinates", x))
    if points.ndim < 2 or points.shape[0] != x.ndim:
        raise RuntimeError(
            f"coordinates must have the shape ({x.ndim}, ...) with at least one more axis, "
            f"not {tuple(points.shape)}"
        )
    shape = tuple(points.shape[1:])
    out = output_for(output, x, dtype, shape)
    if stored.char not in "fd":
        points = library_of(points).astype(points, np.dtype(np.float64))
    return resampled(x, Map((Coordinate(),) * x.ndim, shape), spline, out, points)


def geometric_transform(
    input: Array,
    mapping: Any,
    output_shape: Any = None,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
    extra_arguments: tuple[Any, ...] = (),
    extra_keywords: dict[str, Any] | None = None,
) -> Array:
    """Output `i` is the input at `mapping(i)`.

    The mapping, a Python callable or a `scipy.LowLevelCallable`, runs on the host, once for each output.
    """
    x, dtype = samples(input, output_shape=output_shape, cval=cval)
    spline = spline_of(order, mode, cval, prefilter, dtype)
    shape = result_shape(x.shape if output_shape is None else output_shape)
    out = output_for(output, x, dtype, shape)
    c_function(mapping, _MAPPING)  # a lazy result must not put off its errors
    asked = functools.partial(_mapped, mapping, tuple(extra_arguments), dict(extra_keywords or {}), x.ndim)
    return resampled(x, Map((Coordinate(),) * x.ndim, shape), spline, out, points_for(x, shape, asked))


def _together(x: Array, coordinates: Any) -> tuple[Array, Array, DType]:
    """Lazy coordinates make the input lazy. Those in memory stay there, to tell which chunks they need."""
    if type(coordinates) in (list, tuple) and any(map(is_lazy, coordinates)):
        coordinates = stacked_lazily(coordinates)
    ours, theirs = library_of(x).backend, library_of(coordinates).backend
    if ours != "torch" and theirs == "torch":
        constant(coordinates, "coordinates unless the input is a tensor too")
    if theirs == "dask" and ours in ("cpu", "cuda"):
        return as_one_chunk(x), *image(coordinates, "coordinates")
    if ours == "dask" and theirs in ("cpu", library_of(x._meta).backend):
        return x, *image(coordinates, "coordinates")
    return x, *companion(coordinates, "coordinates", x)


def _mapped(
    mapping: Any, arguments: tuple[Any, ...], keywords: dict[str, Any], rank: int, origin: Shape, shape: Shape
) -> NDArray[np.float64]:
    compiled = c_function(mapping, _MAPPING)
    if compiled is not None:
        return load("cpu.mapped_points", "mapped_points")(compiled, origin, shape, rank)
    if arguments or keywords:
        return _points(lambda index: mapping(index, *arguments, **keywords), origin, shape, rank)
    return _points(mapping, origin, shape, rank)


def _points(mapping: Callable[[Shape], Any], origin: Shape, shape: Shape, rank: int) -> NDArray[np.float64]:
    points = np.empty((rank, math.prod(shape)))
    indices = itertools.product(*(range(first, first + n) for first, n in zip(origin, shape, strict=True)))
    for first in range(0, points.shape[1], _BATCH):
        answers = list(map(tuple, map(mapping, itertools.islice(indices, _BATCH))))
        columns = list(zip(*answers, strict=False))  # SciPy ignores any further numbers
        if len(columns) < rank:
            raise TypeError(f"mapping must return {rank} numbers, but it returned {min(answers, key=len)!r}")
        for axis in range(rank):
            if is_learned(columns[axis]):
                constant(columns[axis], "the result of mapping")
            points[axis, first : first + _BATCH] = array.array("d", columns[axis])
    return points.reshape(rank, *shape)
