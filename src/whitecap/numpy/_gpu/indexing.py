"""Indexing with NumPy's checks. CuPy wraps an array's indices around, and copies between overlaps blindly."""

from typing import Any

import cupy

from ..._core.arrays import Array, Shape
from .transfers import adopted


def check_bounds(shape: Shape, index: Any) -> None:
    items = index if isinstance(index, tuple) else (index,)
    spans = [_axes_spanned(item) for item in items]
    axis = 0
    for item, span in zip(items, spans, strict=True):
        if isinstance(item, cupy.ndarray) and item.dtype.kind in "iu":
            check_range(item, shape[axis])
        axis += len(shape) - sum(spans) if item is ... else span


def _axes_spanned(item: Any) -> int:
    if item is None or item is ... or isinstance(item, bool):
        return 0
    return item.ndim if getattr(item, "dtype", None) == bool else 1  # noqa: E721


def check_range(indices: Any, length: int) -> None:
    indices = cupy.asarray(indices)
    if indices.size and (int(indices.min()) < -length or int(indices.max()) >= length):
        raise IndexError(f"an index lies outside an axis of length {length}")


def get_items(x: Array, index: Any) -> Array:
    check_bounds(x.shape, index)
    items = index if isinstance(index, tuple) else (index,)
    return adopted(x[index], keeps_zero_axes=any(item is ... for item in items))


def set_items(x: Array, index: Any, values: Any) -> None:
    check_bounds(x.shape, index)
    if isinstance(values, cupy.ndarray) and cupy.may_share_memory(x, values):
        if _layout(x[index]) == _layout(values):  # as after `x[1:] += 1`
            return
        values = values.copy()
    x[index] = values


def _layout(x: Array) -> tuple[Any, ...]:
    return x.data.ptr, x.shape, x.strides, x.dtype
