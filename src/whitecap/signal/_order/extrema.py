"""Samples that stand out from their neighbours along an axis."""

import functools
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from ..._core.arrays import Array, checked_axis, cut, resized
from ..._core.peaks import Neighbourhood
from ..._interop import library_of
from ..._ops import marks
from ..._ops.local_code import Locality, coordinates

# Whether each finds maxima, and whether it accepts ties.
_RELATIONS = {
    **dict.fromkeys(("less", "lt"), (False, False)),
    **dict.fromkeys(("less_equal", "le"), (False, True)),
    **dict.fromkeys(("greater", "gt"), (True, False)),
    **dict.fromkeys(("greater_equal", "ge"), (True, True)),
}
_HOMES = ("operator", "numpy", "cupy", "torch")


def argrelmin(data: Any, axis: int = 0, order: int = 1, mode: str = "clip") -> tuple[Array, ...]:
    """The coordinates of the samples that are less than their neighbours: see `argrelextrema`."""
    return argrelextrema(data, np.less, axis, order, mode)


def argrelmax(data: Any, axis: int = 0, order: int = 1, mode: str = "clip") -> tuple[Array, ...]:
    """The coordinates of the samples that are greater than their neighbours: see `argrelextrema`."""
    return argrelextrema(data, np.greater, axis, order, mode)


def argrelextrema(
    data: Any, comparator: Callable[[Any, Any], Any], axis: int = 0, order: int = 1, mode: str = "clip"
) -> tuple[Array, ...]:
    """The coordinates, one array an axis, of samples for which `comparator(sample, neighbour)` always holds.

    Each sample has `order` neighbours on either side along `axis`. Past the ends, the mode "clip" repeats
    the end samples and "wrap" continues from the other end.
    """
    if int(order) != order or order < 1:
        raise ValueError(f"order must be a whole number of at least 1, not {order!r}")
    data = library_of(data).accept(data, "data")
    axis = checked_axis(axis, data.ndim)
    if mode not in ("clip", "wrap", "raise"):
        raise ValueError(f"mode is {mode!r}, but the choices are clip and wrap")
    if mode == "raise" and data.shape[axis]:
        raise IndexError("the last sample has no neighbour after it, which the mode 'raise' does not allow")
    order = int(order)
    find = functools.partial(_extrema, comparator, axis, order, mode == "wrap")
    margins = resized((0,) * data.ndim, axis, min(order, data.shape[axis]))
    return coordinates(find, data, Locality(margins, mode == "wrap", tuple(data.shape)))


def _extrema(comparator: Any, axis: int, order: int, wraps: bool, data: Array) -> tuple[Array, ...]:
    library, relation = library_of(data), _relation_of(comparator)
    dtype = library.dtype(data)
    if relation is None or dtype.kind not in "biuf" or dtype.char == "g":
        with library.working_on(data):
            return tuple(library.xp.nonzero(_compared(data, comparator, axis, order, wraps)))
    if dtype.char == "e":
        data = library.astype(data, np.dtype(np.float32))
    return marks.extrema(data, Neighbourhood(*relation, axis, order, wraps))


def _relation_of(comparator: Any) -> tuple[bool, bool] | None:
    name = getattr(comparator, "__name__", "").removeprefix("cupy_")
    if name in _RELATIONS and any(
        comparator is getattr(sys.modules.get(each), name, None) for each in _HOMES
    ):
        return _RELATIONS[name]
    return None


def _compared(data: Array, comparator: Any, axis: int, order: int, wraps: bool) -> Array:
    xp, length = library_of(data).xp, data.shape[axis]
    found = xp.ones_like(data, dtype=xp.bool)
    if length == 0:
        return found
    order = min(order, length)
    outside = np.arange(-order, 0), np.arange(length, length + order)
    places = (each % length if wraps else each.clip(0, length - 1) for each in outside)
    before, after = (data[(slice(None),) * axis + (each,)] for each in places)
    extended = xp.concat([before, data, after], axis=axis)
    for shift in range(1, order + 1):
        for first in (order + shift, order - shift):
            found = found & comparator(data, cut(extended, axis, first, first + length))
    return found
