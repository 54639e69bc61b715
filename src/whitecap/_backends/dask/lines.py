"""How large chunks may be. Work that needs whole lines joins chunks along them, and cuts the other axes."""

import math
from collections.abc import Iterable

import dask.array
from dask.utils import format_bytes, parse_bytes

from ..._core.arrays import Array, Shape
from ..._core.tiling import split
from ..._interop.dask import without_empty_chunks

_MOST_CHUNK_SIZES_AT_ONCE = 8
# A result with more than this has more samples, not just wider ones, so the chunks must shrink.
_MOST_BYTES_A_SAMPLE = 32


def most_bytes_at_once() -> int:
    return _MOST_CHUNK_SIZES_AT_ONCE * _chunk_bytes()


def with_whole_lines(x: Array, axes: Iterable[int], result_bytes: int = 0) -> Array:
    """x with one chunk along each of these axes.

    Neither a chunk nor its share of `result_bytes` outgrows `array.chunk-size`, unless a single line does or
    x's chunks did. The other axes keep their cuts, so that data only moves within a row of chunks.
    """
    whole = sorted({axis % x.ndim for axis in axes})
    sample_bytes = max(x.itemsize, result_bytes // max(x.size, 1))
    given = math.prod(x.chunksize) * (sample_bytes if sample_bytes <= _MOST_BYTES_A_SAMPLE else x.itemsize)
    room = max(max(_chunk_bytes(), given) // sample_bytes, 1)
    line = math.prod(x.shape[axis] for axis in whole)
    if line > _MOST_CHUNK_SIZES_AT_ONCE * room and any(max(x.chunks[axis]) < x.shape[axis] for axis in whole):
        allowing = {axis: -1 if axis in whole else 1 for axis in range(x.ndim)}
        raise ValueError(
            f"this needs all of the Dask array along axes {whole} at once, which takes "
            f"{format_bytes(line * sample_bytes)}; if a worker has room for that, "
            f"call .rechunk({allowing}) on it first"
        )
    # Dask's arithmetic goes wrong on an axis of one sample that has empty chunks too.
    chunks = [(n,) if axis in whole or n == 1 else x.chunks[axis] for axis, n in enumerate(x.shape)]
    for axis, sizes in enumerate(chunks):
        largest = math.prod(map(max, chunks))
        if axis not in whole and largest > room:
            side = max(max(sizes) * room // largest, 1)
            chunks[axis] = tuple(part for size in sizes for part in split(size, side))
    return x if tuple(chunks) == x.chunks else x.rechunk(tuple(chunks))


def broadcast(x: Array, shape: Shape) -> Array:
    x = without_empty_chunks(x)
    chunks = [*[(1,)] * (len(shape) - x.ndim), *x.chunks]
    room = _chunk_bytes() // max(math.prod(x.chunksize) * x.itemsize, 1)
    for axis in reversed(range(len(shape))):
        if sum(chunks[axis]) != shape[axis]:
            chunks[axis] = split(shape[axis], max(room, 1))
            room //= max(shape[axis], 1)
    return dask.array.broadcast_to(x, shape, tuple(chunks))


def _chunk_bytes() -> int:
    return parse_bytes(dask.config.get("array.chunk-size"))
