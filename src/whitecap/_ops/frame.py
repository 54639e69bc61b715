"""Overlapping segments and zero padding as array code, which autograd and Dask can follow by themselves."""

import numpy as np

from .._core.arrays import Array, cut, resized
from .._interop import library_of


def frames(x: Array, axis: int, length: int, hop: int) -> Array:
    """Every whole segment of `length` samples, `hop` apart, as a view that must not be written to.

    `axis`, counted from the front, then numbers the segments, and a new last axis holds their samples.
    x needs at least `length` samples.
    """
    if hasattr(x, "unfold"):  # torch
        return x.unfold(axis, length, hop)
    library = library_of(x)
    if library.backend == "dask":
        every = np.lib.stride_tricks.sliding_window_view(x, length, axis=axis)
        return every[(slice(None),) * axis + (slice(None, None, hop),)]
    # CuPy's sliding_window_view would wait for the GPU.
    shape = (*resized(x.shape, axis, (x.shape[axis] - length) // hop + 1), length)
    strides = (*resized(x.strides, axis, x.strides[axis] * hop), x.strides[axis])
    return library.adopt(library.xp.lib.stride_tricks.as_strided(x, shape, strides), x)


def places(x: Array, axis: int) -> Array:
    """The index of each sample along an axis, in float64, made where x is and cut as it is."""
    library = library_of(x)
    where = (
        {"chunks": (x.chunks[axis],)} if library.backend == "dask" else {"device": getattr(x, "device", None)}
    )
    with library.working_on(x):
        return library.adopt(library.xp.arange(x.shape[axis], dtype=library.xp.float64, **where), x)


def stretch(x: Array, axis: int, start: int, stop: int) -> Array:
    """The samples from `start` up to `stop`, with zeros where x has none. A view if it has them all."""
    library, length = library_of(x), x.shape[axis]
    inside = cut(x, axis, min(max(start, 0), length), min(max(stop, 0), length))
    before = min(max(-start, 0), stop - start)
    after = stop - start - before - inside.shape[axis]
    if not before and not after:
        return inside
    xp = library.xp
    with library.working_on(x):
        zero = library.adopt(np.zeros((1,) * x.ndim, library.dtype(x)), x)
        parts = [xp.broadcast_to(zero, resized(tuple(x.shape), axis, count)) for count in (before, after)]
        return xp.concat([part for part in (parts[0], inside, parts[1]) if part.shape[axis]], axis=axis)
