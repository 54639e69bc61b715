"""Minimum and maximum filters. A window that holds a NaN gives NaN."""

import operator
from typing import Any

from ..._core.arrays import Array, checked_axis
from .._arguments import centre_of
from .neighbourhood import Neighbourhood, box, image_and_output, neighbourhood


def minimum_filter(
    input: Any,
    size: Any = None,
    footprint: Any = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: Any = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Array:
    """The least sample in a box of `size`, or under `footprint`, around each sample."""
    x, out = image_and_output(input, output)
    return out.deliver(neighbourhood(x, size, footprint, None, mode, cval, origin, axes).least(x, out))


def maximum_filter(
    input: Any,
    size: Any = None,
    footprint: Any = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: Any = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Array:
    """The greatest sample in a box of `size`, or under `footprint`, around each sample."""
    x, out = image_and_output(input, output)
    return out.deliver(neighbourhood(x, size, footprint, None, mode, cval, origin, axes).greatest(x, out))


def minimum_filter1d(
    input: Any,
    size: int,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: Any = 0.0,
    origin: int = 0,
) -> Array:
    """The least of `size` samples along one axis."""
    x, out = image_and_output(input, output)
    return out.deliver(_line(x.ndim, size, axis, mode, cval, origin).least(x, out))


def maximum_filter1d(
    input: Any,
    size: int,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: Any = 0.0,
    origin: int = 0,
) -> Array:
    """The greatest of `size` samples along one axis."""
    x, out = image_and_output(input, output)
    return out.deliver(_line(x.ndim, size, axis, mode, cval, origin).greatest(x, out))


def _line(ndim: int, size: int, axis: int, mode: str, cval: Any, origin: int) -> Neighbourhood:
    axis = checked_axis(axis, ndim)
    if size < 1:
        raise RuntimeError(f"size must be at least 1, not {size}")
    centre_of(operator.index(size), origin)
    return box(ndim, size, mode, cval, origin, (axis,))
