"""Turns an image whose rows are very short, since windowed kernels run along the rows."""

import functools
import math

from .._core.arrays import Array, Shape
from .._core.window import last_spanned
from .._interop import library_of
from .lazy import is_lazy

_SHORT_ROW, _LONG_ROW = 16, 128
_LEAST_SIZE = 2**14


@functools.lru_cache(maxsize=256)
def better_order(shape: Shape, extents: Shape) -> Shape | None:
    """An order of the axes with a long one last, if that repays two copies."""
    if math.prod(shape) < _LEAST_SIZE or math.prod(shape[last_spanned(extents) :]) >= _SHORT_ROW:
        return None
    # The nearer to the end it was, the cheaper the copies are.
    long = max(axis for axis, length in enumerate(shape) if length >= min(max(shape), _LONG_ROW))
    return (*(axis for axis in range(len(shape)) if axis != long), long)


def turned(x: Array, order: Shape) -> Array:
    return library_of(x).xp.permute_dims(x, order)


def turned_back(x: Array, order: Shape) -> Array:
    """In C order."""
    view = turned(x, tuple(map(order.index, range(len(order)))))
    if is_lazy(x):  # it has no order, and reshaping would move its chunks
        return view
    with library_of(x).working_on(x):
        return view.reshape(-1).reshape(view.shape)
