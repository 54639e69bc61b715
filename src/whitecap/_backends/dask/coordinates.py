"""The coordinates of the true samples of a Dask array, in C order."""

import math
import operator

import numpy as np

from ..._core.arrays import Array, Shape
from ..._core.tiling import split
from ..._interop import library_of
from .blocks import blocks_of, chunk_of
from .graph import Graph


def coordinates(mask: Array) -> tuple[Array, ...]:
    """One array of unknown length for each axis."""
    mask = _in_runs(mask)
    graph = Graph("coordinates", mask)
    found = [graph.add("all", b.place, _nonzero, chunk_of(mask, b), b.corner) for b in blocks_of(mask)]
    for axis in range(mask.ndim):
        for number, each in enumerate(found):
            graph.add(f"axis{axis}", (number,), operator.getitem, each, axis)
    unknown = ((math.nan,) * len(found),)
    return tuple(graph.array(f"axis{axis}", unknown, np.dtype(np.int64), mask) for axis in range(mask.ndim))


def _in_runs(x: Array) -> Array:
    """In chunks of about the same size as before, each of which is one run of the C order."""
    if x.size == 0 or all(count == 1 for count in x.numblocks[1:]):
        return x
    room = math.prod(x.chunksize)
    sides = [min(max(room // math.prod(x.shape[axis + 1 :]), 1), x.shape[axis]) for axis in range(x.ndim)]
    return x.rechunk(tuple(map(split, x.shape, sides)))


def _nonzero(chunk: Array, corner: Shape) -> list[Array]:
    with library_of(chunk).working_on(chunk):
        return list(map(operator.add, library_of(chunk).xp.nonzero(chunk), corner))
