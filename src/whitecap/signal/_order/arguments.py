"""Checks and conversions of the arguments that several functions here share."""

import math
from typing import Any

import numpy as np

from ..._core.arrays import Array, DType
from ..._interop import beside, library_of
from ..._interop.host import refuse_gradient
from ..._ops.lazy import is_lazy, known

INDEX, REAL = np.dtype(np.int64), np.dtype(np.float64)


def without_gradient(x: Array) -> Array:
    """For calls that return only indices, through which no gradient could flow."""
    return x.detach() if library_of(x).tracks_gradient(x) else x


def checked_signal(x: Any) -> Array:
    """x in float64, or in float32, which kernels widen as they read."""
    library = library_of(x)
    x = library.accept(x, "x")
    if x.ndim != 1:
        raise ValueError(f"x must be a 1-D array, but its shape is {tuple(x.shape)}")
    return x if library.dtype(x) == np.float32 else library.astype(x, REAL)


def checked_reach(wlen: Any, x: Array) -> int:
    """The samples that the window covers on each side of a peak."""
    if wlen is None:
        return x.shape[0]
    if not known(wlen, "wlen") > 1:
        raise ValueError(f"wlen must be greater than 1, not {wlen}")
    return min(math.ceil(wlen) // 2, x.shape[0])


def checked_rel_height(rel_height: Any) -> float:
    if known(rel_height, "rel_height") < 0:
        raise ValueError(f"rel_height cannot be negative, but it is {rel_height}")
    return float(refuse_gradient(rel_height, "rel_height"))


def moved_beside(values: Array, x: Array, dtype: DType) -> Array:
    """An array of the same kind and device as x."""
    if not is_lazy(x):
        known(values, "an argument for a signal in memory")
    return library_of(x).adopt(beside(values, x, dtype), x)


def checked_column(values: Any, name: str) -> Array:
    """An array with an entry for each peak. A Dask array may be of unknown length."""
    return values if is_lazy(values) else library_of(values).accept(values, name)


def checked_indices(indices: Any, name: str) -> Array:
    indices = checked_column(indices, name)
    if 0 in indices.shape:
        return np.empty(0, INDEX)
    if not np.can_cast(library_of(indices).dtype(indices), INDEX):
        raise TypeError(f"{name} must be indices, and one cannot safely cast {indices.dtype} to int64")
    if indices.ndim != 1:
        raise ValueError(f"{name} must be a 1-D array, but its shape is {tuple(indices.shape)}")
    return indices
