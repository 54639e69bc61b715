"""A checked window with its boundary, and SciPy's rules for the types that pass through it."""

import functools
import math
import operator
import sys
from typing import Any, NamedTuple

import numpy as np

from ..._core.arrays import Array, DType, Shape
from ..._core.boundary import Boundary
from ..._core.extremes import Extremum
from ..._core.warning import warn
from ..._core.window import Window
from ..._interop import library_of
from ..._interop.host import host_array
from ..._ops.extremum import extremum, extremum_with_heights
from .._arguments import (
    boundary_of,
    centre_of,
    chosen_axes,
    image,
    over_all_axes,
    per_axis,
    widened_image,
    window_extents,
    window_origins,
)
from .._learned import as_tensor, fixed, is_learned
from .._output import Output, converted, output_for

_BYTE, _DOUBLE = np.dtype(np.uint8), np.dtype(np.float64)


class Neighbourhood(NamedTuple):
    window: Window
    boundaries: tuple[Boundary, ...]
    cval: float
    passes: Shape | None  # for a box, the axes in the order in which SciPy filters them
    heights: Array | None = None  # of the members: doubles in NumPy, or a tensor that requires a gradient

    def working_dtype(self, x: Array) -> DType:
        """In SciPy, a boolean that is given a height is a byte until the last filter is done."""
        dtype = library_of(x).dtype(x)
        return _BYTE if self.heights is not None and dtype.kind == "b" else dtype

    def least(self, x: Array, out: Output) -> Array:
        return self._extreme(x, out, False, self.window, None if self.heights is None else -self.heights)

    def greatest(self, x: Array, out: Output) -> Array:
        return self._extreme(x, out, True, self.window, self.heights)

    def dilated(self, x: Array, out: Output) -> Array:
        heights = None if self.heights is None else library_of(self.heights).xp.flip(self.heights)
        return self._extreme(x, out, True, self.window.reflected(), heights)

    def _extreme(self, x: Array, out: Output, greatest: bool, window: Window, heights: Any) -> Array:
        """The result in the output's dtype: a new array, or the output's own."""
        dtype = self.working_dtype(x)
        cval = self.cval if Boundary.CONSTANT in self.boundaries else 0.0
        if heights is not None and type(heights) is not np.ndarray:
            if dtype.kind != "f":
                raise TypeError(f"structure requires a gradient, so the input must hold floats, not {dtype}")
            params = Extremum(greatest, window, self.boundaries, _stored(cval, dtype), dtype)
            return converted(extremum_with_heights(x, heights, params), out.dtype)
        if self.passes is None:
            in_doubles = heights is not None and dtype.kind != "f" and out.dtype not in (dtype, bool)
            raised = None if heights is None else heights.tobytes()
            params = Extremum(
                greatest, window, self.boundaries, _stored(cval, dtype), dtype, raised, in_doubles
            )
            return converted(extremum(converted(x, dtype), params, out.array), out.dtype)
        # SciPy keeps cval as a double, and stores the result of each axis in the output.
        at_once = len(self.passes) < 2 or out.dtype == dtype or _keeps_order(dtype, out.dtype)
        if at_once and _can_stand_in(cval, dtype, out.dtype, greatest):
            fill = _stored(_clamped(cval, dtype), dtype)
            params = Extremum(greatest, window, self.boundaries, fill, dtype)
            return converted(extremum(x, params, out.array), out.dtype)
        for axis in self.passes:
            extents, centres = (
                over_all_axes([values[axis]], (axis,), x.ndim, other)
                for values, other in ((window.extents, 1), (window.centres, 0))
            )
            params = Extremum(
                greatest, Window(extents, centres), self.boundaries, _stored(cval, _DOUBLE), _DOUBLE
            )
            x = converted(extremum(converted(x, _DOUBLE), params), out.dtype)
        return x


def _keeps_order(dtype: DType, wanted: DType) -> bool:
    return wanted.kind == "f" or np.can_cast(dtype, wanted)


@functools.cache
def _range_of(dtype: DType) -> tuple[float, float]:
    if dtype.kind == "f":
        return -math.inf, math.inf
    return (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)


def _clamped(cval: float, dtype: DType) -> float:
    low, high = _range_of(dtype)
    return min(max(cval, low), high)


def _can_stand_in(cval: float, dtype: DType, wanted: DType, greatest: bool) -> bool:
    """Whether the nearest sample to cval gives the same result, because it equals cval or never wins."""
    low, high = _range_of(dtype)
    if cval == 0 or (cval <= low if greatest else cval >= high):
        return True
    if dtype.kind == "f":
        return (
            wanted == dtype or dtype == _DOUBLE or np.frombuffer(_stored(cval, dtype), dtype).item() == cval
        )
    return low <= cval <= high and (wanted == dtype or cval.is_integer())


def _stored(value: float, dtype: DType) -> bytes:
    """As C converts it: an integer loses its fraction and wraps around."""
    if value == 0:
        return bytes(dtype.itemsize)
    if dtype.kind == "f":
        with np.errstate(over="ignore"):
            return dtype.type(value).tobytes()
    whole = int(value) if math.isfinite(value) else 0
    if dtype.kind == "b":
        return bytes([whole % 256 != 0])
    return (whole % 256**dtype.itemsize).to_bytes(dtype.itemsize, sys.byteorder)


def image_and_output(input: Any, output: Any) -> tuple[Array, Output]:
    x, dtype = widened_image(input)
    out = output_for(output, x, dtype)
    for name, each in (("input", dtype), ("output", out.dtype)):
        if each.char == "e" or each.kind == "c":
            raise RuntimeError(f"{name} has the dtype {each}, which these filters do not support")
    return x, out


def neighbourhood(
    x: Array,
    size: Any,
    footprint: Any,
    structure: Any,
    mode: Any,
    cval: Any,
    origin: Any,
    axes: Any,
) -> Neighbourhood:
    ndim = x.ndim
    chosen = chosen_axes(axes, ndim)
    if size is not None and footprint is not None:
        warn("size is ignored, because footprint is given too", UserWarning)
    if footprint is None and structure is None:
        if size is None:
            raise RuntimeError("the window is missing: give size or footprint")
        return box(ndim, size, mode, cval, origin, chosen)
    heights: Any = None if structure is None else _heights(structure, x)
    members: Any = (
        np.ones(heights.shape, bool)
        if footprint is None
        else host_array(fixed(footprint, "footprint")).astype(bool)
    )
    marks = members.tobytes()
    if 1 not in marks:
        raise ValueError("the footprint has no member")
    extents = _extents(members.shape, chosen, ndim, "structure" if footprint is None else "footprint")
    if heights is None and 0 not in marks:
        return box(ndim, members.shape, mode, cval, origin, chosen)
    if heights is not None:
        if tuple(heights.shape) != members.shape:
            raise RuntimeError(
                f"structure has the shape {tuple(heights.shape)}, but the footprint's is {members.shape}"
            )
        heights = heights.reshape(-1)[np.flatnonzero(members) if 0 in marks else slice(None)]
    centres = tuple(map(centre_of, extents, window_origins(origin, chosen, ndim)))
    window = Window(extents, centres, marks if 0 in marks else None)
    raised = None if type(heights) is np.ndarray and not np.count_nonzero(heights) else heights
    return Neighbourhood(window, (boundary_of(mode),) * ndim, float(fixed(cval, "cval")), None, raised)


def _heights(structure: Any, x: Array) -> Array:
    if is_learned(structure):
        return image(as_tensor(structure, "structure", x), "structure")[0]
    return host_array(fixed(structure, "structure")).astype(np.float64, copy=False)


_extents = functools.lru_cache(maxsize=256)(window_extents)


def box(ndim: int, size: Any, mode: Any, cval: Any, origin: Any, axes: Shape) -> Neighbourhood:
    count = len(axes)
    sizes = tuple(map(int, per_axis(size, count, "size")))
    origins = tuple(map(operator.index, per_axis(origin, count, "origin")))
    return _box(
        ndim,
        axes,
        sizes,
        origins,
        tuple(map(boundary_of, per_axis(mode, count, "mode"))),
        float(fixed(cval, "cval")),
    )


@functools.lru_cache(maxsize=256)
def _box(
    ndim: int, axes: Shape, sizes: Shape, origins: Shape, modes: tuple[Boundary, ...], cval: float
) -> Neighbourhood:
    """As in SciPy, an axis whose size is below 2 is left alone, whatever its origin."""
    extents, centres, boundaries = [1] * ndim, [0] * ndim, [Boundary.EDGE] * ndim
    for axis, size, origin, boundary in zip(axes, sizes, origins, modes, strict=True):
        if size > 1:
            extents[axis], centres[axis], boundaries[axis] = size, centre_of(size, origin), boundary
    passes = tuple(axis for axis in axes if extents[axis] > 1)
    return Neighbourhood(Window(tuple(extents), tuple(centres)), tuple(boundaries), cval, passes)
