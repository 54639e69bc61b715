"""Removing a constant or a piecewise linear trend."""

import itertools
from typing import Any

import numpy as np

from ..._core.arrays import Array, checked_axis, cut
from ..._core.detrending import Detrending
from ..._interop import accepted, library_of
from ..._ops.remove_trend import remove_trend
from .._design import scipy_design

_IS_SLOPED = {"linear": True, "l": True, "constant": False, "c": False}


def detrend(
    data: Any, axis: int = -1, type: str = "linear", bp: Any = 0, overwrite_data: bool = False
) -> Array:
    """Subtract the mean (`type="constant"`) or the least-squares line (`"linear"`) along an axis.

    `bp` lists indices at which a new line starts. `data` is never changed, whatever `overwrite_data` says.
    """
    sloped = _IS_SLOPED.get(type) if isinstance(type, str) else None
    if sloped is None:
        raise ValueError(f"type is {type!r}, but the choices are 'linear' and 'constant'")
    library = library_of(data)
    data = library.accept(data, "data")
    if library.dtype(data).char in "OgG":
        return scipy_design().detrend(data, axis, type, bp)
    data, dtype = accepted(data, "data")
    if dtype.kind not in "fc" or (sloped and dtype.char == "e"):
        dtype = np.dtype(np.float64)
    dtype = dtype.newbyteorder("=")
    if dtype.char == "e":
        return library.astype(detrend(library.astype(data, np.dtype(np.float32)), axis, type), dtype)
    if not sloped and (axis is None or isinstance(axis, tuple)):
        with library.working_on(data):
            data = library.astype(data, dtype)
            return data - library.xp.mean(data, axis=axis, keepdims=True)

    params = Detrending(checked_axis(axis, data.ndim), sloped, dtype)
    edges = _edges(bp, data.shape[params.axis]) if sloped else ()
    if len(edges) <= 2:
        return remove_trend(data, params)
    pieces = [remove_trend(cut(data, params.axis, *span), params) for span in itertools.pairwise(edges)]
    with library.working_on(data):
        return library.xp.concat(pieces, axis=params.axis)


def _edges(bp: Any, length: int) -> list[int]:
    points, dtype = accepted(bp, "bp")
    points = library_of(points).to_numpy(points).ravel().tolist()
    if points and dtype.kind not in "iu":
        raise TypeError(f"bp must hold whole numbers, but its dtype is {dtype}")
    edges = sorted({0, length, *points})
    if edges[0] < 0 or edges[-1] > length:
        raise ValueError(f"bp must lie between 0 and the {length} samples along the axis, but is {points}")
    return edges
