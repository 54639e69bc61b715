"""Turns a map of coordinates into a prefilter and one or more passes of `sample`."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np

from ..._core.arrays import Array, DType, Shape
from ..._core.splines import Coordinate, Mode, Prefilter, Sampling
from ..._core.tiling import Chunks
from ..._interop import library_of
from ..._interop.host import on_host
from ..._ops.splines import prefilter, sample
from .._output import Output
from .arguments import by_parts, mode_of, order_of, precision
from .learned_maps import LearnedMap

# In the modes with no repeating line, SciPy prefilters the input with this many more samples at each end.
_MARGIN = 12
_MOST_LINEAR_AXES = 3  # that one pass of order 0 or 1 does faster than a pass for each


class Spline(NamedTuple):
    order: int
    mode: Mode
    cval: complex
    prefilters: bool


class Map(NamedTuple):
    """The input's axes from `first_axis` on, one for each coordinate, give way to axes of this shape."""

    coordinates: tuple[Coordinate, ...]
    shape: Shape
    first_axis: int = 0
    chunks: Chunks | None = None  # of the whole result, if the caller chooses them


def spline_of(order: Any, mode: Any, cval: Any, prefilters: Any, dtype: DType) -> Spline:
    order, cval = order_of(order), on_host(cval, "cval")
    if isinstance(cval, str) or (dtype.kind != "c" and isinstance(cval, complex | np.complexfloating)):
        raise TypeError(f"cval must be a number, and real for real input, but it is {cval!r}")
    return Spline(order, mode_of(mode), complex(cval), bool(prefilters) and order > 1)


def resampled(
    x: Array, where: Map, spline: Spline, out: Output, points: Array | LearnedMap | None = None
) -> Array:
    library, shape = library_of(x), tuple(x.shape)
    if 0 in shape[where.first_axis :][: len(where.coordinates)]:
        if spline.mode not in (Mode.CONSTANT, Mode.GRID_CONSTANT) and 0 not in where.shape:
            raise ValueError(f"input is empty, with the shape {shape}, so it has no samples to repeat")
        spline = Spline(0, Mode.CONSTANT, spline.cval, False)

    def compute(y: Array, part: str, dtype: DType, into: Array | None) -> Array:
        one_part = spline._replace(cval=spline.cval.imag) if part == "imag" else spline
        filtering, passes = _steps(shape, library.dtype(y), where, one_part, dtype)
        y = y if filtering is None else prefilter(y, filtering)
        for each in passes:
            placed = points.points(each, where.first_axis) if type(points) is LearnedMap else (points, each)
            y = sample(y, *placed, into if each is passes[-1] else None)
        return y if where.chunks is None else y.rechunk(where.chunks)

    return by_parts(x, out, compute)


@functools.lru_cache(maxsize=256)
def _steps(
    shape: Shape, stored: DType, where: Map, spline: Spline, dtype: DType
) -> tuple[Prefilter | None, list[Sampling]]:
    order, mode, cval = spline.order, spline.mode, spline.cval.real
    real = precision(stored, dtype, max(math.prod(shape), math.prod(where.shape)))
    exact = dtype.kind != "f" and not spline.prefilters
    margin = _MARGIN if spline.prefilters and mode in (Mode.NEAREST, Mode.GRID_CONSTANT) else 0
    lengths, first = shape[where.first_axis :], where.first_axis
    moving = list(range(len(where.coordinates)))
    if spline.prefilters or order < 2:  # such a spline passes through its samples
        moving = [axis for axis in moving if not _is_still(axis, lengths[axis], where)] or moving[:1]

    def one_pass(low: int, high: int, dtype: DType) -> Sampling:
        cut = slice(low, None if high == len(where.coordinates) else high)
        coordinates = tuple(each._replace(slopes=each.slopes[cut]) for each in where.coordinates[cut])
        chunks = where.chunks and where.chunks[first:][: len(where.shape)][cut]
        return Sampling(
            first + low, coordinates, where.shape[cut], order, mode, cval, margin, real, dtype, exact
        )._replace(chunks=chunks)

    is_separable = all(_is_apart(axis, where) for axis in moving)
    if is_separable and not exact and (order > 1 or moving[-1] - moving[0] >= _MOST_LINEAR_AXES):
        # The last axis costs most, so it goes when the array is smallest.
        moving.sort(key=lambda axis: (0, axis) if where.shape[axis] < lengths[axis] else (1, -axis))
        passes = [one_pass(axis, axis + 1, dtype if axis == moving[-1] else real) for axis in moving]
    else:
        moving = list(range(moving[0], moving[-1] + 1))
        passes = [one_pass(moving[0], moving[-1] + 1, dtype)]
    axes = tuple(first + axis for axis in sorted(moving) if margin or lengths[axis] > 1)
    if not (spline.prefilters and axes):
        return None, passes
    fill = _as_sample(cval, stored) if mode is Mode.GRID_CONSTANT else None
    return Prefilter(axes, order, mode.boundary, real, margin, fill), passes


def _is_apart(axis: int, where: Map) -> bool:
    """Whether this axis of the input and of the output depend on each other alone."""
    rows = [each.slopes for each in where.coordinates]
    others = (other for other in range(len(rows)) if other != axis)
    return len(rows[axis]) == len(rows) and not any(rows[axis][i] or rows[i][axis] for i in others)


def _is_still(axis: int, length: int, where: Map) -> bool:
    along = where.coordinates[axis]
    if not _is_apart(axis, where):
        return False
    return where.shape[axis] == length and along.slopes[axis] == 1 and along.lead + along.start == 0


def _as_sample(cval: float, stored: DType) -> float:
    """SciPy holds the margin in the input's dtype. So do we, unless that cannot come near the value."""
    if stored.kind == "f" or not math.isfinite(cval):
        return float(stored.type(cval)) if abs(cval) <= np.finfo(np.float32).max else cval
    if stored.kind == "b":
        return float(bool(cval)) if 0 <= cval <= 1 else cval
    return float(int(cval)) if np.iinfo(stored).min <= int(cval) <= np.iinfo(stored).max else cval
