"""Filters that pick the sample of a given rank under a window."""

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ..._core.arrays import Array, DType, Shape
from ..._core.boundary import Boundary
from ..._core.ranking import Ranking
from ..._core.window import Window
from ..._interop import library_of
from ..._interop.host import host_array
from ..._ops import rank as _op
from .._arguments import (
    boundary_of,
    centre_of,
    chosen_axes,
    image,
    over_all_axes,
    per_axis,
    size_or_footprint,
    window_origins,
)
from .._extremes.neighbourhood import neighbourhood
from .._learned import fixed
from .._output import converted, output_for


def rank_filter(
    input: Any,
    rank: int,
    size: Any = None,
    footprint: Any = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: float = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Array:
    """The sample of place `rank`, from the least, under the window. A negative one counts from the greatest.

    The window is a box of `size`, or the true entries of `footprint`. NaN ranks above every number, but
    the lowest and the highest rank are `minimum_filter` and `maximum_filter`, which both give NaN.
    """
    rank = operator.index(rank)
    return _filtered(input, lambda members: rank, size, footprint, output, mode, cval, origin, axes)


def median_filter(
    input: Any,
    size: Any = None,
    footprint: Any = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: float = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Array:
    """`rank_filter` for the middle sample, or the greater of the middle two."""
    return _filtered(input, lambda members: members // 2, size, footprint, output, mode, cval, origin, axes)


def percentile_filter(
    input: Any,
    percentile: float,
    size: Any = None,
    footprint: Any = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: float = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Array:
    """`rank_filter` for the sample this many percent along the order. A negative one counts from 100."""
    if fixed(percentile, "percentile") < -100 or percentile > 100:
        raise RuntimeError(f"percentile must be from -100 to 100, not {percentile}")
    share = percentile + 100.0 if percentile < 0 else percentile

    def rank_among(members: int) -> int:
        return min(int(float(members) * share / 100.0), members - 1)

    return _filtered(input, rank_among, size, footprint, output, mode, cval, origin, axes)


def _filtered(
    input: Any,
    rank_among: Callable[[int], int],
    size: Any,
    footprint: Any,
    output: Any,
    mode: Any,
    cval: float,
    origin: Any,
    axes: Any,
) -> Array:
    x, dtype = image(input)
    is_plain = footprint is None and axes is None and type(size) is type(origin) is int
    axes, origins, window = (_plain_window if is_plain else _window)(x.ndim, size, footprint, origin, axes)
    population, out = window.population, output_for(output, x, dtype)
    rank = rank_among(population)
    if not -population <= rank < population:
        raise RuntimeError(f"there is no rank {rank} among the window's {population} samples")
    rank %= population
    if dtype.char == "e":
        dtype = np.dtype(np.float32)
        x = library_of(x).astype(x, dtype)

    if rank in (0, population - 1):
        # As in SciPy, these are the minimum and maximum filters, whose boxes take a mode for each axis.
        if not isinstance(mode, str):
            mode = over_all_axes(per_axis(mode, len(axes), "mode"), axes, x.ndim, "constant")
        size, footprint = (window.extents, None) if window.members is None else (None, window.footprint())
        near = neighbourhood(x, size, footprint, None, mode, cval, origins, None)
        return out.deliver(near.greatest(x, out) if rank else near.least(x, out))
    boundary = boundary_of(mode)
    fill = _as_sample(cval, dtype) if boundary == Boundary.CONSTANT and fixed(cval, "cval") != 0 else 0
    return out.deliver(_op.rank(x, Ranking(window, rank, dtype, boundary, fill), out.array))


def _window(ndim: int, size: Any, footprint: Any, origin: Any, axes: Any) -> tuple[Shape, Shape, Window]:
    """The chosen axes, the origins along all axes, and the window."""
    axes = chosen_axes(axes, ndim)
    extents, members = size_or_footprint(size, footprint, axes, ndim)
    origins = window_origins(origin, axes, ndim)
    centres = tuple(map(centre_of, extents, origins))
    return axes, origins, Window(extents, centres, None if members is None else members.tobytes())


_plain_window = functools.lru_cache(maxsize=64)(_window)  # checking takes as long as a small kernel


def _as_sample(cval: Any, dtype: DType) -> float:
    """As in SciPy, `cval` takes the data's dtype before it is ranked."""
    value = host_array(cval)
    if value.dtype.kind not in "biuf" or value.size != 1:
        raise TypeError(f"cval must be a real number of up to 64 bits, not {cval!r}")
    with np.errstate(over="ignore", invalid="ignore"):
        return converted(value, dtype).item()
