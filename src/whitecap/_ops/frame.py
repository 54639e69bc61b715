"""Overlapping segments and zero padding as array code, which autograd can follow by itself."""

import functools

from .._core.arrays import Array, cut, resized
from .._core.tiling import Chunks, Span, Tiling, along, cut_where_complete
from .._interop import library_of
from .chunkwise import in_tiles, without_empty_chunks
from .extend import constant_margin


def frames(x: Array, axis: int, length: int, hop: int) -> Array:
    """Every whole segment of `length` samples, `hop` apart, as a view that must not be written to.

    `axis`, counted from the front, then numbers the segments, and a new last axis holds their samples.
    x needs at least `length` samples.
    """
    if hasattr(x, "unfold"):  # torch
        return x.unfold(axis, length, hop)
    library = library_of(x)
    shape = (*resized(x.shape, axis, (x.shape[axis] - length) // hop + 1), length)
    if library.backend == "dask":
        reach = functools.partial(_frame_tiling, axis, length, hop, shape[axis])
        return in_tiles("frames", [x], (shape, x.dtype), reach)
    # CuPy's sliding_window_view would wait for the GPU.
    strides = (*resized(x.strides, axis, x.strides[axis] * hop), x.strides[axis])
    return library.adopt(library.xp.lib.stride_tricks.as_strided(x, shape, strides), x)


def _frame_tiling(axis: int, length: int, hop: int, count: int, chunks: Chunks) -> Tiling:
    framed = functools.partial(frames, axis=axis, length=length, hop=hop)
    ranges = cut_where_complete(chunks[axis], count, lambda n: (n - length) // hop + 1)
    return along(chunks, axis, [Span(a * hop, (b - 1) * hop + length, b - a, 0, framed) for a, b in ranges])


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
    with library.working_on(x):
        zeros = constant_margin(x, axis, max(before, after), 0, library.dtype(x))
        parts = cut(zeros, axis, 0, before), inside, cut(zeros, axis, 0, after)
        kept = [part for part in parts if part.shape[axis]]
        return library.xp.concat(list(map(without_empty_chunks, kept)), axis=axis)
