"""The one rule for work that needs whole lines: join the chunks along them, and cut the others to make room."""

import math
from collections.abc import Iterable

import dask
from dask.utils import format_bytes, parse_bytes

from ..._core.arrays import Array
from ..._core.tiling import split

_MOST_CHUNK_SIZES_IN_A_LINE = 8


def with_whole_lines(x: Array, axes: Iterable[int], result_bytes: int = 0) -> Array:
    """x with one chunk along each of these axes.

    Neither a chunk nor its share of `result_bytes` outgrows `array.chunk-size`, unless a single line does or
    x's chunks did. The other axes keep their cuts, so that data only moves within a row of chunks.
    """
    whole = sorted({axis % x.ndim for axis in axes})
    if all(x.numblocks[axis] == 1 for axis in whole):
        return x
    sample_bytes = max(x.itemsize, result_bytes // max(x.size, 1))
    room = max(parse_bytes(dask.config.get("array.chunk-size")) // sample_bytes, math.prod(x.chunksize), 1)
    line = math.prod(x.shape[axis] for axis in whole)
    if line > _MOST_CHUNK_SIZES_IN_A_LINE * room:
        allowing = {axis: -1 if axis in whole else 1 for axis in range(x.ndim)}
        raise ValueError(
            f"this needs all of the Dask array along axes {whole} at once, which takes "
            f"{format_bytes(line * sample_bytes)}; if a worker has room for that, "
            f"call .rechunk({allowing}) on it first"
        )
    chunks = [(x.shape[axis],) if axis in whole else sizes for axis, sizes in enumerate(x.chunks)]
    for axis, sizes in enumerate(chunks):
        largest = math.prod(map(max, chunks))
        if axis not in whole and largest > room:
            side = max(max(sizes) * room // largest, 1)
            chunks[axis] = tuple(part for size in sizes for part in split(size, side))
    return x.rechunk(tuple(chunks))
